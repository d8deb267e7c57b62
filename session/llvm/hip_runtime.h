// The basics of HIP's device code in terms of clang's builtins, for a machine without HIP's own headers.
#ifndef WAVESTEP_HIP_RUNTIME_H
#define WAVESTEP_HIP_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define WAVESTEP_BOUNDS(items, waves, ...) __attribute__((amdgpu_flat_work_group_size(1, items), amdgpu_waves_per_eu(waves)))
#define __launch_bounds__(...) WAVESTEP_BOUNDS(__VA_ARGS__, 1, 1)

// Without debug information, what these make counts at the line that calls them.
#define WAVESTEP_INLINE __device__ inline __attribute__((always_inline, nodebug))

#define WAVESTEP_TRIPLE(name, getX, getY, getZ)              \
  struct __wavestep_##name {                                 \
    __declspec(property(get = readX)) unsigned x;            \
    __declspec(property(get = readY)) unsigned y;            \
    __declspec(property(get = readZ)) unsigned z;            \
    static WAVESTEP_INLINE unsigned readX() { return getX; } \
    static WAVESTEP_INLINE unsigned readY() { return getY; } \
    static WAVESTEP_INLINE unsigned readZ() { return getZ; } \
  };                                                         \
  extern const __device__ __wavestep_##name name;
#define WAVESTEP_AXES(name, builtin) WAVESTEP_TRIPLE(name, builtin##_x(), builtin##_y(), builtin##_z())
#define WAVESTEP_GROUPS(axis) (__builtin_amdgcn_grid_size_##axis() / __builtin_amdgcn_workgroup_size_##axis())
WAVESTEP_AXES(threadIdx, __builtin_amdgcn_workitem_id)
WAVESTEP_AXES(blockIdx, __builtin_amdgcn_workgroup_id)
WAVESTEP_AXES(blockDim, __builtin_amdgcn_workgroup_size)
WAVESTEP_TRIPLE(gridDim, WAVESTEP_GROUPS(x), WAVESTEP_GROUPS(y), WAVESTEP_GROUPS(z))
#define warpSize ((int)__builtin_amdgcn_wavefrontsize())

WAVESTEP_INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
WAVESTEP_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

#define WAVESTEP_NUMBER(name, T)                                                                                        \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; };                                                                  \
  struct __align__(4 * sizeof(T)) name##4 { T x, y, z, w; };                                                            \
  WAVESTEP_INLINE name##2 make_##name##2(T x, T y) { return {x, y}; }                                                   \
  WAVESTEP_INLINE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }                                   \
  WAVESTEP_INLINE T atomicAdd(T *to, T n) { return __hip_atomic_fetch_add(to, n, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
WAVESTEP_NUMBER(int, int)
WAVESTEP_NUMBER(uint, unsigned)
WAVESTEP_NUMBER(float, float)
WAVESTEP_NUMBER(double, double)

WAVESTEP_INLINE int min(int a, int b) { return a < b ? a : b; }
WAVESTEP_INLINE int max(int a, int b) { return a > b ? a : b; }
WAVESTEP_INLINE unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
WAVESTEP_INLINE unsigned max(unsigned a, unsigned b) { return a > b ? a : b; }
WAVESTEP_INLINE float min(float a, float b) { return __builtin_fminf(a, b); }
WAVESTEP_INLINE float max(float a, float b) { return __builtin_fmaxf(a, b); }
WAVESTEP_INLINE float fminf(float a, float b) { return __builtin_fminf(a, b); }
WAVESTEP_INLINE float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
WAVESTEP_INLINE float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WAVESTEP_INLINE float fabsf(float a) { return __builtin_fabsf(a); }
WAVESTEP_INLINE float floorf(float a) { return __builtin_floorf(a); }
WAVESTEP_INLINE float sqrtf(float a) { return __builtin_sqrtf(a); }
WAVESTEP_INLINE float expf(float a) { return __builtin_expf(a); }
WAVESTEP_INLINE float logf(float a) { return __builtin_logf(a); }

// These come from the device libraries.
#define WAVESTEP_OCML(name)                               \
  extern "C" __device__ float __ocml_##name##_f32(float); \
  WAVESTEP_INLINE float name##f(float a) { return __ocml_##name##_f32(a); }
WAVESTEP_OCML(sin)
WAVESTEP_OCML(cos)
WAVESTEP_OCML(tanh)
WAVESTEP_OCML(erf)
WAVESTEP_OCML(rsqrt)

#endif
