"""llama.cpp in this process: nothing leaves the machine."""
