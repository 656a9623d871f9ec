# The firmware's logic on this machine, under ASan and UBSan, with fakes in place of the hardware.
cmake_minimum_required(VERSION 3.22)
project(jostle-firmware-tests C)

set(GENERATED_DIR "" CACHE PATH "Where board.h and the register headers are")
set(patches ../../hypervisor-patches)

include_directories(fakes .. ../arch/aarch64 ${patches} "${GENERATED_DIR}")
add_compile_options(-std=gnu11 -g -Wall -Wextra -Werror -Wno-missing-field-initializers
    -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

file(GLOB portable CONFIGURE_DEPENDS fakes/*.c ../drivers/*.c ${patches}/common/*.c
    ${patches}/common/vsock/*.c ${patches}/tf-a/*.c)
add_library(firmware STATIC ${portable} ../arch/aarch64/exception.c ../lib/chain.c ../lib/crc32.c ../lib/format.c
    ../runtime/inbox.c ../runtime/pack.c ../runtime/plan.c ../broker/scheduler.c ../vsock/socket.c
    ../vsock/pool.c ../vsock/transport.c ../cheshire/drivers/iommu.c ../cheshire/drivers/sv39.c vsock_rig.c)

file(GLOB tests CONFIGURE_DEPENDS *_test.c)
foreach(test ${tests})
    get_filename_component(name "${test}" NAME_WE)
    add_executable(${name} "${test}")
    target_link_libraries(${name} firmware cmocka)
endforeach()
