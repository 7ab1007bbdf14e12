protobuf_generate_cpp(sources headers digest.proto pprof.proto tf_graph.proto tf_run.proto tfprof.proto xspace.proto)
add_library(opscope_proto STATIC ${sources} ${headers})
target_include_directories(opscope_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(opscope_proto PUBLIC protobuf::libprotobuf)
