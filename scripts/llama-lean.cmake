# Included into llama.cpp's project by ./run, to build only what text2sql loads.

# llama-cpp-python forces this on in the cache, yet never links the library.
set(LLAMA_BUILD_COMMON OFF)

# The arithmetic is in ggml-cpu, which keeps -O3. The other two only describe the graph.
cmake_language(DEFER CALL target_compile_options llama PRIVATE -O1)
cmake_language(DEFER CALL target_compile_options ggml-base PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
