find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

function(opscope_tool name source)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
opscope_tool(bench_inputs bench/bench_inputs.cpp opscope_model opscope_proto)
opscope_tool(bench_model bench/bench_model.cpp opscope_model simdjson::simdjson)
opscope_tool(bench_window bench/bench_window.cpp opscope_window Qt6::Test)
