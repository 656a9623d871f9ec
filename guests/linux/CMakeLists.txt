# The CPU workloads as a Linux program. `jostle` configures the build and writes GENERATED_DIR:
# geometry.h, workloads.cmake and each workload's parameters.
cmake_minimum_required(VERSION 3.22)
project(jostle-linux C)

set(GENERATED_DIR "" CACHE PATH "The files that jostle generates for one board")
get_filename_component(guests "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
get_filename_component(root "${guests}" DIRECTORY)
set(bsp "${root}/bsp")
include("${bsp}/reproducible.cmake")

file(GLOB sources CONFIGURE_DEPENDS *.c ../runtime/log/*.c)
add_executable(jostle-linux ${sources}
    ../lib/chain.c "${bsp}/lib/crc32.c" "${bsp}/lib/format.c"
    ../runtime/job.c ../runtime/output.c ../runtime/pack.c ../runtime/releases.c
    ../runtime/probes.c ../runtime/samples.c)
target_include_directories(jostle-linux PRIVATE . "${guests}" "${bsp}" "${GENERATED_DIR}")
target_compile_definitions(jostle-linux PRIVATE _GNU_SOURCE)
target_compile_options(jostle-linux PRIVATE
    -std=gnu11 -O2 -g -Wall -Wextra -Wno-missing-field-initializers
    -fasynchronous-unwind-tables)
# With fixed addresses, the runner can find the source lines of a backtrace.
target_link_options(jostle-linux PRIVATE -no-pie -static-libgcc
    "-T${CMAKE_CURRENT_SOURCE_DIR}/workloads.ld")

function(add_workload name source)
    target_sources(jostle-linux PRIVATE "${source}")
    set_workload_options(${name} "${source}")
    # A call that ends a function must leave a return address, or a fault in it has no line.
    set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS -fno-optimize-sibling-calls)
endfunction()

function(add_programs)
    file(GLOB sources CONFIGURE_DEPENDS "${guests}/program/*.c" "${guests}/program/linux/*.c")
    list(FILTER sources EXCLUDE REGEX "/harness\\.c$") # it is linked into each program instead
    target_sources(jostle-linux PRIVATE "${GENERATED_DIR}/programs.c" ${sources})
    set_workload_options(program "${guests}/program/job.c")
endfunction()

include("${GENERATED_DIR}/workloads.cmake")
