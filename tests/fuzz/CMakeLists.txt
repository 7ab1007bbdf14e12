add_executable(fuzzer main.cpp targets.cpp)
target_link_libraries(fuzzer PRIVATE opscope_model)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
foreach(target detection graph events run oplog checkpoint profile xspace text chrome digest snapshot database archive
               command)
    file(CREATE_LINK fuzzer ${CMAKE_CURRENT_BINARY_DIR}/fuzz_${target} SYMBOLIC)
endforeach()
