// A stand-in for mlx-c, which has no Linux package, for tests alone. It exports just the
// functions that the Java bindings use, over the real MLX library.
//
// SHAPE picks the signature of the attention function, by its name in AttentionShape.java.
// The newest, WINDOW_SIZE, also has the newer signature of mlx_gather_qmm.
// Two functions that mlx-c lacks let a test stage what a Linux machine cannot show:
// shim_break and shim_pretend_gpu.

#include <cstdlib>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "mlx/fast.h"
#include "mlx/memory.h"
#include "mlx/ops.h"
#include "mlx/transforms.h"

#define PLAIN 1
#define FORCE_FUSED 2
#define WINDOW_SIZE 3

namespace mx = mlx::core;

// Real structs, as in mlx-c, so that the compiler and not this file decides how they are passed.
struct Handle {
  void* object;
};
template <class T>
struct Optional {
  T value;
  bool present;
};

namespace {

using Arrays = std::vector<mx::array>;

// Like mlx-c, this ends the process unless a handler has been set.
void (*on_error)(const char*, void*) = [](const char*, void*) { std::exit(1); };
std::string broken;
bool broken_silently = false;
size_t gpu_memory = 0;

template <class T>
T& unwrap(Handle handle, const char* kind) {
  if (!handle.object) throw std::runtime_error(std::string("empty ") + kind);
  return *static_cast<T*>(handle.object);
}
mx::array& array(Handle handle) { return unwrap<mx::array>(handle, "mlx_array"); }
Arrays& arrays(Handle handle) { return unwrap<Arrays>(handle, "mlx_vector_array"); }
mx::Stream stream(Handle handle) { return unwrap<mx::Stream>(handle, "mlx_stream"); }
mx::Shape shape(const int* values, size_t count) { return mx::Shape(values, values + count); }

std::optional<mx::array> maybe(Handle handle) {
  return handle.object ? std::optional(array(handle)) : std::nullopt;
}
template <class T>
std::optional<T> maybe(Optional<T> optional) {
  return optional.present ? std::optional(optional.value) : std::nullopt;
}

mx::Dtype dtype(int code) {
  static const std::vector<mx::Dtype> types = {
      mx::bool_, mx::uint8, mx::uint16,  mx::uint32,  mx::uint64,  mx::int8,    mx::int16,
      mx::int32, mx::int64, mx::float16, mx::float32, mx::float64, mx::bfloat16};
  return types.at(code);
}

template <class Action>
int guarded(const char* function, Action action) {
  try {
    if (broken == function && !broken_silently) throw std::runtime_error("broken on purpose");
    action();
    return 0;
  } catch (const std::exception& error) {
    on_error(error.what(), nullptr);
    return 1;
  }
}

Handle result(const char* function, mx::array value) {
  return {new mx::array(broken == function ? mx::add(value, mx::array(1, value.dtype())) : value)};
}

template <class T>
mx::array copy(const void* data, mx::Shape shape) {
  return mx::array(static_cast<const T*>(data), shape);
}

mx::array copy(const void* data, mx::Shape shape, mx::Dtype type) {
  if (type == mx::bool_) return copy<bool>(data, shape);
  if (type == mx::uint8) return copy<uint8_t>(data, shape);
  if (type == mx::uint32) return copy<uint32_t>(data, shape);
  if (type == mx::int32) return copy<int32_t>(data, shape);
  if (type == mx::float16) return copy<mx::float16_t>(data, shape);
  if (type == mx::bfloat16) return copy<mx::bfloat16_t>(data, shape);
  if (type == mx::float32) return copy<float>(data, shape);
  throw std::runtime_error("a type that the bindings do not use");
}

}  // namespace

#define STATUS(...) return guarded(__func__, [&, function = __func__] { __VA_ARGS__; })
#define ARRAY(...) STATUS(*out = result(function, __VA_ARGS__))
#define RETURN(Type, ...) \
  Type made{};            \
  guarded(__func__, [&] { made = {__VA_ARGS__}; }); \
  return made

extern "C" {

// Makes a function fail, or silently give values that are one too large.
void shim_break(const char* function, bool silently) {
  broken = function;
  broken_silently = silently;
}

// Reports a GPU with this much memory, whose stream is really the CPU's.
void shim_pretend_gpu(size_t memory) { gpu_memory = memory; }

void mlx_set_error_handler(void (*handler)(const char*, void*), void*, void (*)(void*)) { on_error = handler; }

int mlx_device_count(int* out, int type) { STATUS(*out = type == 0 || gpu_memory > 0); }
Handle mlx_device_new_type(int type, int) { RETURN(Handle, new int(type)); }
int mlx_device_free(Handle device) { STATUS(delete static_cast<int*>(device.object)); }
int mlx_device_info_get(Handle* out, Handle device) {
  STATUS(*out = {new size_t(unwrap<int>(device, "mlx_device") == 1 ? gpu_memory : 0)});
}
int mlx_device_info_get_size(size_t* out, Handle info, const char* key) {
  if (std::strcmp(key, "max_recommended_working_set_size") != 0) return 2;
  STATUS(*out = unwrap<size_t>(info, "mlx_device_info"));
}
int mlx_device_info_free(Handle info) { STATUS(delete static_cast<size_t*>(info.object)); }

Handle mlx_default_cpu_stream_new() { RETURN(Handle, new mx::Stream(mx::default_stream(mx::Device::cpu))); }
Handle mlx_default_gpu_stream_new() {
  RETURN(Handle, new mx::Stream(mx::default_stream(gpu_memory > 0 ? mx::Device::cpu : mx::Device::gpu)));
}
int mlx_stream_free(Handle s) { STATUS(delete static_cast<mx::Stream*>(s.object)); }
int mlx_synchronize(Handle s) { STATUS(mx::synchronize(stream(s))); }

int mlx_get_active_memory(size_t* out) { STATUS(*out = mx::get_active_memory()); }
int mlx_get_peak_memory(size_t* out) { STATUS(*out = mx::get_peak_memory()); }
int mlx_get_cache_memory(size_t* out) { STATUS(*out = mx::get_cache_memory()); }
int mlx_get_memory_limit(size_t* out) { STATUS(*out = mx::get_memory_limit()); }
int mlx_set_cache_limit(size_t* out, size_t limit) { STATUS(*out = mx::set_cache_limit(limit)); }
int mlx_set_wired_limit(size_t* out, size_t limit) { STATUS(*out = mx::set_wired_limit(limit)); }
int mlx_clear_cache() { STATUS(mx::clear_cache()); }

int mlx_array_set_data(Handle* out, const void* data, const int* sizes, int count, int type) {
  ARRAY(copy(data, shape(sizes, count), dtype(type)));
}
const float* mlx_array_data_float32(Handle x) {
  using Floats = const float*;
  RETURN(Floats, array(x).data<float>());
}
int mlx_array_free(Handle x) { STATUS(delete static_cast<mx::array*>(x.object)); }

Handle mlx_vector_array_new_data(const Handle* members, size_t count) {
  Arrays vector;
  for (size_t i = 0; i < count; i++) vector.push_back(array(members[i]));
  RETURN(Handle, new Arrays(vector));
}
int mlx_vector_array_free(Handle vector) { STATUS(delete static_cast<Arrays*>(vector.object)); }
int mlx_eval(Handle vector) { STATUS(mx::eval(arrays(vector))); }
int mlx_async_eval(Handle vector) { STATUS(mx::async_eval(arrays(vector))); }

int mlx_zeros(Handle* out, const int* sizes, size_t count, int type, Handle s) {
  ARRAY(mx::zeros(shape(sizes, count), dtype(type), stream(s)));
}
int mlx_astype(Handle* out, Handle x, int type, Handle s) { ARRAY(mx::astype(array(x), dtype(type), stream(s))); }
int mlx_contiguous(Handle* out, Handle x, bool allow_column_major, Handle s) {
  ARRAY(mx::contiguous(array(x), allow_column_major, stream(s)));
}
int mlx_reshape(Handle* out, Handle x, const int* sizes, size_t count, Handle s) {
  ARRAY(mx::reshape(array(x), shape(sizes, count), stream(s)));
}
int mlx_transpose_axes(Handle* out, Handle x, const int* axes, size_t count, Handle s) {
  ARRAY(mx::transpose(array(x), std::vector<int>(axes, axes + count), stream(s)));
}
int mlx_slice(Handle* out, Handle x, const int* start, size_t starts, const int* stop, size_t stops,
              const int* stride, size_t strides, Handle s) {
  ARRAY(mx::slice(array(x), shape(start, starts), shape(stop, stops), shape(stride, strides), stream(s)));
}
int mlx_slice_update(Handle* out, Handle x, Handle update, const int* start, size_t starts, const int* stop,
                     size_t stops, const int* stride, size_t strides, Handle s) {
  ARRAY(mx::slice_update(array(x), array(update), shape(start, starts), shape(stop, stops),
                         shape(stride, strides), stream(s)));
}
int mlx_scatter(Handle* out, Handle x, Handle indices, Handle updates, const int* axes, size_t count, Handle s) {
  ARRAY(mx::scatter(array(x), arrays(indices), array(updates), std::vector<int>(axes, axes + count), stream(s)));
}
int mlx_concatenate_axis(Handle* out, Handle parts, int axis, Handle s) {
  ARRAY(mx::concatenate(arrays(parts), axis, stream(s)));
}
int mlx_take_axis(Handle* out, Handle x, Handle indices, int axis, Handle s) {
  ARRAY(mx::take(array(x), array(indices), axis, stream(s)));
}
int mlx_take_along_axis(Handle* out, Handle x, Handle indices, int axis, Handle s) {
  ARRAY(mx::take_along_axis(array(x), array(indices), axis, stream(s)));
}
int mlx_argsort_axis(Handle* out, Handle x, int axis, Handle s) { ARRAY(mx::argsort(array(x), axis, stream(s))); }
int mlx_softmax_axis(Handle* out, Handle x, int axis, bool precise, Handle s) {
  ARRAY(mx::softmax(array(x), axis, precise, stream(s)));
}

int mlx_add(Handle* out, Handle x, Handle y, Handle s) { ARRAY(mx::add(array(x), array(y), stream(s))); }
int mlx_subtract(Handle* out, Handle x, Handle y, Handle s) { ARRAY(mx::subtract(array(x), array(y), stream(s))); }
int mlx_multiply(Handle* out, Handle x, Handle y, Handle s) { ARRAY(mx::multiply(array(x), array(y), stream(s))); }
int mlx_sigmoid(Handle* out, Handle x, Handle s) { ARRAY(mx::sigmoid(array(x), stream(s))); }
int mlx_exp(Handle* out, Handle x, Handle s) { ARRAY(mx::exp(array(x), stream(s))); }
int mlx_logaddexp(Handle* out, Handle x, Handle y, Handle s) { ARRAY(mx::logaddexp(array(x), array(y), stream(s))); }
int mlx_clip(Handle* out, Handle x, Handle least, Handle most, Handle s) {
  ARRAY(mx::clip(array(x), maybe(least), maybe(most), stream(s)));
}
int mlx_conv1d(Handle* out, Handle x, Handle weights, int stride, int padding, int dilation, int groups, Handle s) {
  ARRAY(mx::conv1d(array(x), array(weights), stride, padding, dilation, groups, stream(s)));
}
int mlx_matmul(Handle* out, Handle x, Handle y, Handle s) { ARRAY(mx::matmul(array(x), array(y), stream(s))); }

int mlx_quantized_matmul(Handle* out, Handle x, Handle codes, Handle scales, Handle biases, bool transpose,
                         Optional<int> group, Optional<int> bits, const char* mode, Handle s) {
  ARRAY(mx::quantized_matmul(array(x), array(codes), array(scales), maybe(biases), transpose, maybe(group),
                             maybe(bits), mode, stream(s)));
}
int mlx_gather_mm(Handle* out, Handle x, Handle stack, Handle left, Handle right, bool sorted, Handle s) {
  ARRAY(mx::gather_mm(array(x), array(stack), maybe(left), maybe(right), sorted, stream(s)));
}
int mlx_gather_qmm(Handle* out, Handle x, Handle codes, Handle scales, Handle biases, Handle left, Handle right,
                   bool transpose, Optional<int> group, Optional<int> bits, const char* mode,
#if SHAPE == WINDOW_SIZE
                   Handle global_scale,
#endif
                   bool sorted, Handle s) {
#if SHAPE != WINDOW_SIZE
  Handle global_scale{};
#endif
  ARRAY(mx::gather_qmm(array(x), array(codes), array(scales), maybe(biases), maybe(left), maybe(right), transpose,
                       maybe(group), maybe(bits), mode, maybe(global_scale), sorted, stream(s)));
}
int mlx_dequantize(Handle* out, Handle codes, Handle scales, Handle biases, Optional<int> group,
                   Optional<int> bits, const char* mode, Handle global_scale, Optional<int> type, Handle s) {
  ARRAY(mx::dequantize(array(codes), array(scales), maybe(biases), maybe(group), maybe(bits), mode,
                       maybe(global_scale), type.present ? std::optional(dtype(type.value)) : std::nullopt,
                       stream(s)));
}

int mlx_fast_rms_norm(Handle* out, Handle x, Handle weight, float epsilon, Handle s) {
  ARRAY(mx::fast::rms_norm(array(x), maybe(weight), epsilon, stream(s)));
}
int mlx_fast_rope_dynamic(Handle* out, Handle x, int columns, bool interleaved, Optional<float> base, float scale,
                          Handle offsets, Handle periods, Handle s) {
  ARRAY(mx::fast::rope(array(x), columns, interleaved, maybe(base), scale, array(offsets), maybe(periods),
                       stream(s)));
}

int mlx_fast_scaled_dot_product_attention(Handle* out, Handle queries, Handle keys, Handle values, float scale,
#if SHAPE == WINDOW_SIZE
                                          int window_size,
#endif
                                          const char* mode, Handle mask, Handle sinks,
#if SHAPE != PLAIN
                                          bool force_fused,
#endif
                                          Handle s) {
#if SHAPE != WINDOW_SIZE
  int window_size = -1;
#endif
#if SHAPE == PLAIN
  bool force_fused = false;
#endif
  // Every pointer is followed before the stream is checked, which is the order that Clang
  // gives mlx-c on a Mac, and the one in which a careless probe crashes.
  STATUS(std::string name(mode, std::strlen(mode)); auto visible = maybe(mask); auto drains = maybe(sinks);
         *out = result(function, mx::fast::scaled_dot_product_attention(
                                     array(queries), array(keys), array(values), scale, window_size, name,
                                     visible, drains, force_fused, stream(s))));
}

}  // extern "C"
