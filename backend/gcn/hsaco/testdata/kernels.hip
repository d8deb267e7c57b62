#define __global__ __attribute__((global))
#define __device__ __attribute__((device))

namespace demo {
__device__ int steps[4] = {3, 5, 7, 11};
__device__ int *volatile chosen = steps;

__device__ __attribute__((noinline)) int step(int i) { return chosen[i & 3]; }

template <class T> __global__ void fill(T *out) {
  int id = __builtin_amdgcn_workitem_id_x();
  out[id] = T(step(id));
}
template __global__ void fill(int *);
template __global__ void fill(float *);

__global__ void collatz(int *out) {
  int id = __builtin_amdgcn_workitem_id_x(), count = 0;
  for (int n = id + 1; n != 1; count++)
    n = n & 1 ? 3 * n + 1 : n / 2;
  out[id] = count;
}
} // namespace demo
