# The R5's image. r5/ comes first among the includes, for its view of board.h.
include_directories(BEFORE r5 arch/armv7r arch/arm)
add_compile_options(-mcpu=cortex-r5 -marm -mfpu=vfpv3-d16 -mfloat-abi=hard -Werror=format
    # As on the A53, so that %u prints a uint32_t.
    -U__UINT32_TYPE__ "-D__UINT32_TYPE__=unsigned int")
add_link_options(-mcpu=cortex-r5 -mfpu=vfpv3-d16 -mfloat-abi=hard -Wl,-z,noexecstack)
add_workloads(r5-workloads.cmake)

file(GLOB sources CONFIGURE_DEPENDS arch/armv7r/*.[cS] drivers/*.c lib/*.c r5/*.c runtime/*.c)
list(FILTER sources EXCLUDE REGEX "/runtime/(desk|exceptions|main|observer|partners|relay|team)\\.c$")
add_executable(r5.elf ${sources} runtime/absent/observer.c $<TARGET_OBJECTS:workloads>)
target_compile_definitions(r5.elf PRIVATE LEVEL=0) # a panic's word for the R5
target_link_options(r5.elf PRIVATE "-T${GENERATED_DIR}/r5.ld")
target_link_libraries(r5.elf gcc) # for 64-bit division
set_target_properties(r5.elf PROPERTIES LINK_DEPENDS "${GENERATED_DIR}/r5.ld")
add_freertos(r5.elf ARM_CR5 armv7r)

add_custom_command(OUTPUT r5.bin DEPENDS r5.elf COMMAND ${CMAKE_OBJCOPY} -O binary r5.elf r5.bin)
add_custom_target(binary ALL DEPENDS r5.bin)
