// The one function of this Windows library that extensions written in Rust call. Wine 8 lacks it.

extern "C" bool SystemFunction036(void* bytes, unsigned long size);  // RtlGenRandom

extern "C" __declspec(dllexport) int ProcessPrng(void* bytes, unsigned long size) {
  return SystemFunction036(bytes, size);
}
