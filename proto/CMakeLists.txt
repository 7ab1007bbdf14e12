add_library(opscope_proto STATIC digest.proto pprof.proto tf_graph.proto tf_run.proto tfprof.proto xspace.proto)
protobuf_generate(TARGET opscope_proto)
target_include_directories(opscope_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(opscope_proto PUBLIC protobuf::libprotobuf)
