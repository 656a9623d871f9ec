# A library for each folder, so that an SoC compiles only the blocks that it uses.

# Further arguments are the other folders that this one's models use.
function(add_block folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(${folder} STATIC ${sources})
    use_kernel(${folder})
    target_link_libraries(${folder} PUBLIC ${ARGN})
endfunction()

add_block(accounting)
add_block(bus accounting)
add_block(gdb)
add_block(spin)
add_block(memory bus)
add_block(gic bus)
add_block(peripherals bus)
add_block(qos400 bus)
add_block(mmu500 memory)
add_block(riscv_iommu memory)
add_block(riscv memory)

add_block(r5 spin memory)
foreach(function tlb_fill do_unaligned_access) # see data_fault.cpp
    target_link_options(r5 INTERFACE "LINKER:--wrap=arm_cpu_${function}_arm")
endforeach()
target_link_options(r5 INTERFACE # see it_blocks.cpp
    "LINKER:--wrap=restore_state_to_opc_arm,--undefined=__wrap_restore_state_to_opc_arm")

add_block(a53 gdb spin gic memory)
foreach(function cpu_restore_state restore_state_to_opc tcg_region_reset_all) # see pc_cache.cpp
    target_link_options(a53 INTERFACE "LINKER:--wrap=${function}_aarch64")
endforeach()
foreach(access ret_ldub le_lduw le_ldul le_ldq ret_stb le_stw le_stl le_stq) # see fast_path.cpp
    target_link_options(a53 INTERFACE "LINKER:--wrap=helper_${access}_mmu_aarch64")
endforeach()

add_block(fabric bus)
add_library(fabric-rtl STATIC)
add_rtl(fabric-rtl dma jostle_dma TRACE VERILATOR_ARGS --trace-depth 1
    SOURCES fabric/public_signals.vlt)
add_rtl(fabric-rtl ntb jostle_pcie TRACE VERILATOR_ARGS --trace-depth 1
    SOURCES fabric/public_signals.vlt)
use_rtl(fabric fabric-rtl)
