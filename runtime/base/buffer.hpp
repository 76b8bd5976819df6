#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace hw {

// A vector of plain values that grows without writing to the new part. It grows through realloc,
// so a large one never stands in memory twice, which `memory_limit` relies on.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](std::size_t index) { return data_[index]; }
  const T& operator[](std::size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t bytes_held() const { return capacity_ * sizeof(T); }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void push_back(T value) { *extend(1) = value; }

  // Adds `count` unwritten values, and returns the first.
  T* extend(std::size_t count) {
    resize(size_ + count);
    return data_ + size_ - count;
  }

  void append(std::span<const T> values) {
    if (!values.empty()) std::memcpy(extend(values.size()), values.data(), values.size_bytes());
  }

  void resize(std::size_t size) {
    if (size > capacity_) [[unlikely]] {
      reserve(std::max(size, capacity_ + capacity_ / 2 + 4));
    }
    size_ = size;
  }

  void resize(std::size_t size, T fill) {
    const std::size_t before = size_;
    resize(size);
    if (size > before) std::fill(data_ + before, data_ + size, fill);
  }

  void assign(std::size_t size, T fill) {
    clear();
    resize(size, fill);
  }

  void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    void* grown = std::realloc(data_, capacity * sizeof(T));
    if (grown == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(grown);
    capacity_ = capacity;
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace hw
