# Cheshire's one image: the runtime in machine mode, with its host linked in.
include_directories(arch/riscv64)
# The virtual hart counts an instruction as four bytes, so none may be compressed.
add_compile_options(-march=rv64imafd -mabi=lp64d -mcmodel=medany)
add_link_options(-march=rv64imafd -mabi=lp64d)
add_workloads(workloads.cmake)

file(GLOB sources CONFIGURE_DEPENDS arch/riscv64/*.[cS] cheshire/*.c cheshire/drivers/*.c lib/*.c
    offload/*.c runtime/*.c runtime/absent/*.c)
list(FILTER sources EXCLUDE REGEX "/runtime/(dma|exceptions|observer|partners|relay)\\.c$")
add_executable(cheshire.elf ${sources} "${patches}/common/console.c" $<TARGET_OBJECTS:workloads>)
target_compile_definitions(cheshire.elf PRIVATE LEVEL=3) # machine mode
target_link_options(cheshire.elf PRIVATE "-T${GENERATED_DIR}/cheshire.ld")
target_link_libraries(cheshire.elf gcc)
set_target_properties(cheshire.elf PROPERTIES LINK_DEPENDS "${GENERATED_DIR}/cheshire.ld")
