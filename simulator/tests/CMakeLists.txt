# Unit tests, under the sanitizers, of the models that need neither SystemC nor Unicorn.
find_package(GTest REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
file(GLOB iommu CONFIGURE_DEPENDS ../blocks/riscv_iommu/*.cpp)
add_executable(unit-tests ${tests} ${iommu}
    ../kernel/config.cpp ../kernel/stop.cpp
    ../blocks/accounting/accounting.cpp ../blocks/accounting/stall_account.cpp
    ../blocks/a53/load_store.cpp ../blocks/a53/operations.cpp ../blocks/a53/simd_operations.cpp
    ../blocks/a53/schedules.cpp ../blocks/a53/tlbs.cpp
    ../blocks/r5/operations.cpp ../blocks/r5/arm_operations.cpp ../blocks/r5/thumb_operations.cpp
    ../blocks/memory/arm_page_walk.cpp ../blocks/memory/caches.cpp ../blocks/memory/dram.cpp
    ../blocks/memory/dram_controller.cpp ../blocks/memory/dram_history.cpp
    ../blocks/memory/dram_scheduler.cpp
    ../blocks/spin/endless_loops.cpp ../blocks/spin/spin_detector.cpp)
target_include_directories(unit-tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(unit-tests PRIVATE
    -Wall -Wextra -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(unit-tests PRIVATE -fsanitize=address,undefined)
target_link_libraries(unit-tests PRIVATE nlohmann_json::nlohmann_json GTest::gtest_main)
