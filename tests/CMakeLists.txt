find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_library(test_support STATIC support/fixtures.cpp support/simulated_gpu.cpp support/simulated_job.cpp
            support/simulated_program.cpp support/simulated_ranks.cpp support/simulated_snapshot.cpp fuzz/targets.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC opscope_model Qt6::Test)
target_compile_definitions(test_support PUBLIC DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_compile_options(test_support PRIVATE -O0)

# The support of one kind of test: the program that it runs, and the headers that are compiled once for all of them.
function(opscope_test_support name program)
    add_library(${name} STATIC support/program.cpp)
    target_link_libraries(${name} PUBLIC test_support)
    target_compile_definitions(${name} PUBLIC OPSCOPE_PROGRAM="$<TARGET_FILE:${program}>")
    target_compile_options(${name} PRIVATE -O0)
    target_precompile_headers(${name} PRIVATE <QTest> <functional> <map> <mutex> <set> <thread> support/fixtures.h ${ARGN})
    add_dependencies(${name} ${program})
endfunction()
opscope_test_support(model_support opscope_windowless)
opscope_test_support(window_support opscope <QApplication> support/window_driver.h)
target_sources(window_support PRIVATE support/window_driver.cpp)
target_link_libraries(window_support PUBLIC opscope_window)

# Builds the tests that have the label model, and nothing of the window.
add_custom_target(model_tests)

# What clang-tidy needs before it can read the tests.
add_custom_target(test_mocs)

# Sanitizer presets choose tests by label.
function(opscope_test source labels)
    cmake_path(GET source STEM name)
    set(support window_support)
    if("model" IN_LIST labels)
        set(support model_support)
        add_dependencies(model_tests ${name})
    endif()
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF
                          AUTOGEN_TARGET_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    target_compile_options(${name} PRIVATE -O0)
    target_link_libraries(${name} PRIVATE ${support})
    target_precompile_headers(${name} REUSE_FROM ${support})
    add_dependencies(test_mocs ${name}_autogen)
    add_test(NAME ${name} COMMAND ${name})
    set(home ${CMAKE_CURRENT_BINARY_DIR}/config/${name})
    set_tests_properties(${name} PROPERTIES LABELS "${labels}" TIMEOUT 1500
        ENVIRONMENT "QT_QPA_PLATFORM=offscreen;LC_ALL=C.UTF-8;XDG_CONFIG_HOME=${home};XDG_STATE_HOME=${home}")
endfunction()

file(GLOB model_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} model/*_test.cpp)
list(REMOVE_ITEM model_sources model/parallel_test.cpp)
foreach(source ${model_sources})
    opscope_test(${source} model)
endforeach()
opscope_test(model/parallel_test.cpp "model;threads")
target_link_libraries(parallel_test PRIVATE PkgConfig::sqlite3)
opscope_test(app/cases_test.cpp model)
opscope_test(app/record_command_test.cpp model)
opscope_test(app/terminal_test.cpp terminal)
foreach(name access diagnosis document job_views lanes linked_views memory_tab random_moves record_panel sql_tab
             walkthrough window workspace)
    opscope_test(app/${name}_test.cpp window)
endforeach()
opscope_test(app/threads_test.cpp "window;threads")
# The longest tests start first, so that no core waits for them at the end.
set_tests_properties(cases_test memory_test parallel_test random_moves_test PROPERTIES COST 100)

# Debian's pandas and Dask are installed for Debian's own Python.
set(OPSCOPE_TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has pandas and Dask")
set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/resources)
foreach(name python cluster recorder remote)
    add_test(NAME ${name}_test COMMAND ${OPSCOPE_TEST_PYTHON} -B ${scripts}/${name}_test.py)
    set_tests_properties(${name}_test PROPERTIES TIMEOUT 300
        ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/resources/python;OPSCOPE=$<TARGET_FILE:opscope>")
endforeach()
add_test(NAME desktop_test COMMAND xvfb-run -a ${scripts}/desktop_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME wayland_test COMMAND ${scripts}/wayland_test.sh $<TARGET_FILE:opscope>)
add_test(NAME portable_test COMMAND ${scripts}/portable_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(desktop_test wayland_test portable_test PROPERTIES TIMEOUT 300 ENVIRONMENT LC_ALL=C.UTF-8)
# These need programs that conda-forge does not have.
set_tests_properties(desktop_test wayland_test remote_test PROPERTIES LABELS debian)

function(opscope_tool name source)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
opscope_tool(screenshots support/screenshots.cpp window_support)
opscope_tool(bench_inputs bench/bench_inputs.cpp opscope_model opscope_proto)
target_sources(bench_inputs PRIVATE bench/simulated_training.cpp)
opscope_tool(bench_model bench/bench_model.cpp opscope_model simdjson::simdjson PkgConfig::sqlite3)
opscope_tool(bench_window bench/bench_window.cpp opscope_window Qt6::Test)
# Only the fuzz preset links this; here it gives clang-tidy a compile command.
opscope_tool(fuzz_main fuzz/main.cpp opscope_model)
