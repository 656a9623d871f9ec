# Programs for this machine: the supervisor behind `jostle gang`, and the case study's stand-ins.
cmake_minimum_required(VERSION 3.22)
project(jostle-gang C)

find_package(Threads REQUIRED)
add_compile_options(-std=gnu11 -O2 -g -Wall -Wextra)
add_compile_definitions(_GNU_SOURCE)
include_directories(.)

file(GLOB supervisor CONFIGURE_DEPENDS supervisor/*.c)
add_executable(gang-supervisor ${supervisor} system.c)
target_link_libraries(gang-supervisor Threads::Threads)

add_executable(periodic stand-ins/periodic.c system.c)
add_executable(odometry stand-ins/odometry.c stand-ins/image.c stand-ins/pose.c system.c)
target_link_libraries(odometry m)

add_executable(preemption bench/preemption.c system.c)
target_link_libraries(preemption Threads::Threads)
