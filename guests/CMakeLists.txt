# The firmware: the guest, and native mode with the guest inside it; or, with their toolchains, the
# R5's guest or Cheshire's image. `jostle` configures each build, and writes GENERATED_DIR from the
# board: board.h, the linker scripts, workloads.cmake.
cmake_minimum_required(VERSION 3.22)
project(jostle-firmware C ASM)

set(GENERATED_DIR "" CACHE PATH "The files that jostle generates for one board")
set(FREERTOS_DIR "" CACHE PATH "The FreeRTOS kernel, if the firmware is to have it")
option(HAS_R5 "The R5's guest has been built in the folder r5 of this build" OFF)
get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
set(patches "${root}/hypervisor-patches")

include_directories(. lib/freestanding "${patches}" "${GENERATED_DIR}")
add_compile_options(-std=gnu11 -O2 -g -Wall -Wextra -Wno-missing-field-initializers
    -ffreestanding -fno-pie -fno-stack-protector -fno-asynchronous-unwind-tables
    -ffunction-sections -fdata-sections)
add_link_options(-nostdlib -static -no-pie -Wl,--gc-sections,--build-id=sha1,--no-warn-rwx-segments)

include(reproducible.cmake)
include(freertos/freertos.cmake)

function(add_workload name source)
    target_sources(workloads PRIVATE "${source}")
    set_workload_options(${name} "${source}")
endfunction()

function(add_workloads list)
    add_library(workloads OBJECT)
    include("${GENERATED_DIR}/${list}")
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "arm")
    include(r5/r5.cmake)
    return()
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "riscv64")
    include(cheshire/cheshire.cmake)
    return()
endif()

include_directories(arch/aarch64 arch/arm)
add_compile_options(-mcpu=cortex-a53 -mno-outline-atomics)
add_workloads(workloads.cmake)

file(GLOB shared CONFIGURE_DEPENDS arch/aarch64/*.c arch/aarch64/*.S drivers/*.c lib/*.c)

function(add_image name level)
    add_executable(${name}.elf ${shared} ${ARGN})
    target_compile_definitions(${name}.elf PRIVATE LEVEL=${level})
    # Exception handlers save no floating-point state.
    target_compile_options(${name}.elf PRIVATE $<$<COMPILE_LANGUAGE:C>:-mgeneral-regs-only>)
    target_link_options(${name}.elf PRIVATE "-T${GENERATED_DIR}/${name}.ld")
    set_target_properties(${name}.elf PROPERTIES LINK_DEPENDS "${GENERATED_DIR}/${name}.ld")
endfunction()

file(GLOB runtime CONFIGURE_DEPENDS runtime/*.c iompu/*.c)
list(APPEND runtime broker/flows.c broker/scheduler.c broker/trace.c vsock/pool.c vsock/socket.c
    vsock/transport.c vsock/vm.c)
add_image(guest 1 ${runtime} $<TARGET_OBJECTS:workloads>)
if(FREERTOS_DIR)
    add_freertos(guest.elf ARM_AARCH64 aarch64)
    target_compile_definitions(guest.elf PRIVATE GUEST) # the port's word for EL1
endif()
add_custom_command(OUTPUT guest.bin DEPENDS guest.elf
    COMMAND ${CMAKE_OBJCOPY} -O binary guest.elf guest.bin)

file(GLOB host CONFIGURE_DEPENDS "${patches}/common/*.c" "${patches}/common/vsock/*.c"
    "${patches}/native/*.[cS]")
add_image(jostle 2 ${host} guest.bin)
set_source_files_properties("${patches}/native/guest_image.S" PROPERTIES
    OBJECT_DEPENDS "${CMAKE_BINARY_DIR}/guest.bin")
if(HAS_R5)
    set(image "${patches}/native/guest_image.S")
    set_property(SOURCE "${image}" PROPERTY COMPILE_DEFINITIONS HAS_R5)
    set_property(SOURCE "${image}" APPEND PROPERTY OBJECT_DEPENDS "${CMAKE_BINARY_DIR}/r5/r5.bin")
endif()
