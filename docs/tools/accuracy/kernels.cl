// Kernels of the kinds that people tune, for docs/accuracy.md. launches.json runs them.
// They use only clang's builtins, so they build for every CPU with no device library.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL(x, y) kernel __attribute__((reqd_work_group_size(x, y, 1))) void
#define LANE_X ((int)__builtin_amdgcn_workitem_id_x())
#define LANE_Y ((int)__builtin_amdgcn_workitem_id_y())
#define GROUP_X ((int)__builtin_amdgcn_workgroup_id_x())
#define GROUP_Y ((int)__builtin_amdgcn_workgroup_id_y())
#define ITEM (GROUP_X * 256 + LANE_X)

static void meet(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

static float group_total(local float *room, float mine) {
  room[LANE_X] = mine;
  for (int width = 128; width > 0; width /= 2) {
    meet();
    if (LANE_X < width) room[LANE_X] += room[LANE_X + width];
  }
  meet();
  return room[0];
}

KERNEL(256, 1) triad(global float4 *restrict out, global const float4 *a, global const float4 *b, float weight, int n) {
  for (int i = ITEM; i < n; i += 512) out[i] = a[i] + weight * b[i];
}

KERNEL(256, 1) layer_norm(global half *restrict out, global const half *in, global const half *gain, int width) {
  local float sums[256], squares[256];
  in += GROUP_X * width, out += GROUP_X * width;
  float sum = 0, square = 0;
  for (int i = LANE_X; i < width; i += 256) {
    float x = in[i];
    sum += x, square += x * x;
  }
  float mean = group_total(sums, sum) / width;
  float scale = __builtin_amdgcn_rsqf(group_total(squares, square) / width - mean * mean + 1e-5f);
  for (int i = LANE_X; i < width; i += 256) out[i] = (half)((in[i] - mean) * scale) * gain[i];
}

KERNEL(16, 16) matrix_product(global float *restrict c, global const float *a, global const float *b, int n, int depth) {
  local float rows[16][65], columns[16][64];
  int top = GROUP_Y * 64, left = GROUP_X * 64;
  float sum[4][4] = {0};
  for (int from = 0; from < depth; from += 16) {
    for (int part = 0; part < 64; part += 16) {
      rows[LANE_X][part + LANE_Y] = a[(top + part + LANE_Y) * depth + from + LANE_X];
      columns[LANE_Y][part + LANE_X] = b[(from + LANE_Y) * n + left + part + LANE_X];
    }
    meet();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] += rows[k][LANE_Y * 4 + i] * columns[k][LANE_X * 4 + j];
    meet();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(top + LANE_Y * 4 + i) * n + left + LANE_X * 4 + j] = sum[i][j];
}

KERNEL(32, 8) turn(global int *restrict out, global const int *in, int n) {
  local int tile[32][33];
  for (int y = LANE_Y; y < 32; y += 8) tile[y][LANE_X] = in[(GROUP_Y * 32 + y) * n + GROUP_X * 32 + LANE_X];
  meet();
  for (int y = LANE_Y; y < 32; y += 8) out[(GROUP_X * 32 + y) * n + GROUP_Y * 32 + LANE_X] = tile[LANE_X][y];
}

KERNEL(16, 16) heat(global double *restrict next, global const double *now, int n, int layers) {
  int x = GROUP_X * 16 + LANE_X, y = GROUP_Y * 16 + LANE_Y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  for (int z = 1; z < layers - 1; z++) {
    int at = (z * n + y) * n + x;
    next[at] = 0.25 * now[at] + 0.125 * (now[at - 1] + now[at + 1] + now[at - n] + now[at + n] + now[at - n * n] + now[at + n * n]);
  }
}

KERNEL(16, 16) edges(global uchar *restrict out, global const uchar *image, int n) {
  int x = GROUP_X * 16 + LANE_X, y = GROUP_Y * 16 + LANE_Y, across = 0, down = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      int row = __builtin_elementwise_min(__builtin_elementwise_max(y + dy, 0), n - 1);
      int column = __builtin_elementwise_min(__builtin_elementwise_max(x + dx, 0), n - 1);
      across += image[row * n + column] * dx * (dy ? 1 : 2);
      down += image[row * n + column] * dy * (dx ? 1 : 2);
    }
  out[y * n + x] = __builtin_elementwise_min(__builtin_abs(across) + __builtin_abs(down), 255);
}

KERNEL(256, 1) filter(global float *restrict out, global const float *signal, constant float *taps, int count) {
  float sum = 0;
#pragma unroll 4
  for (int i = 0; i < count; i++) sum += taps[i] * signal[ITEM + i];
  out[ITEM] = sum;
}

KERNEL(256, 1) compact(global int *restrict kept, global const int *in, int least) {
  local int before[2][256];
  int value = in[ITEM], side = 0;
  before[0][LANE_X] = value >= least;
  for (int reach = 1; reach < 256; reach *= 2, side ^= 1) {
    meet();
    before[side ^ 1][LANE_X] = before[side][LANE_X] + (LANE_X >= reach ? before[side][LANE_X - reach] : 0);
  }
  if (value >= least) kept[GROUP_X * 256 + before[side][LANE_X] - 1] = value;
}

KERNEL(256, 1) count_bytes(global uint *counts, global const uchar4 *text, int n) {
  local uint own[256];
  own[LANE_X] = 0;
  meet();
  for (int i = ITEM; i < n; i += 512)
    for (int part = 0; part < 4; part++) __atomic_fetch_add(&own[text[i][part]], 1, __ATOMIC_RELAXED);
  meet();
  if (own[LANE_X]) __atomic_fetch_add(&counts[LANE_X], own[LANE_X], __ATOMIC_RELAXED);
}

KERNEL(256, 1) sparse_rows(global float *restrict out, global const int *lengths, global const int *columns, global const float *values,
                           global const float *x, int rows) {
  float sum = 0;
  for (int k = 0; k < lengths[ITEM]; k++) sum += values[k * rows + ITEM] * x[columns[k * rows + ITEM]];
  out[ITEM] = sum;
}

KERNEL(256, 1) gravity(global float4 *restrict pull, global const float4 *bodies, int n) {
  float4 me = bodies[ITEM];
  float3 sum = 0;
  for (int i = 0; i < n; i++) {
    float3 way = bodies[i].xyz - me.xyz;
    float near = __builtin_amdgcn_rsqf(way.x * way.x + way.y * way.y + way.z * way.z + 0.25f);
    sum += way * (bodies[i].w * near * near * near);
  }
  pull[ITEM] = (float4)(sum, 0);
}

KERNEL(16, 16) mandelbrot(global int *out, int n, int most) {
  int x = GROUP_X * 16 + LANE_X, y = GROUP_Y * 16 + LANE_Y, steps = 0;
  int cr = (x * 3 << 12) / n - (2 << 12), ci = (y * 2 << 12) / n - (1 << 12), r = 0, i = 0;
  for (; steps < most && r * r + i * i < 4 << 24; steps++) {
    int next = ((r * r - i * i) >> 12) + cr;
    i = (r * i >> 11) + ci, r = next;
  }
  out[y * n + x] = steps;
}

KERNEL(256, 1) scramble(global uint16 *blocks, int rounds) {
  uint16 block = blocks[ITEM];
  uint4 a = block.s0123, b = block.s4567, c = block.s89ab, d = block.scdef + (uint)ITEM;
  for (int i = 0; i < rounds; i++) {
    a += b, d ^= a, d = d << 16 | d >> 16;
    c += d, b ^= c, b = b << 12 | b >> 20;
    a += b, d ^= a, d = d << 8 | d >> 24;
    c += d, b ^= c, b = b << 7 | b >> 25;
    b = b.yzwx, c = c.zwxy, d = d.wxyz;
  }
  blocks[ITEM] = block + (uint16)(a, b, c, d);
}

KERNEL(256, 1) look_up(global int *restrict places, global const ulong *table, global const ulong *keys, uint size) {
  ulong key = keys[ITEM];
  uint at = (uint)((key + ITEM) * 0x9e3779b97f4a7c15 >> 32) % size;
  for (uint tries = 0; tries < size && table[at] != 0; tries++, at = at + 1 == size ? 0 : at + 1)
    if (table[at] == key) {
      places[ITEM] = at;
      return;
    }
  places[ITEM] = -1;
}
