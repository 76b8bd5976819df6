// Errors, time, and what the other headers build their owners and views from.

#pragma once

#include <headwater.h>

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace headwater {

using Duration = std::chrono::microseconds;
using Time = std::chrono::sys_time<Duration>;

inline constexpr Time kNoTime{Duration{HEADWATER_NO_TIME}};
inline constexpr Duration kForever{HEADWATER_FOREVER};

constexpr std::string_view view(headwater_text text) { return {text.data, text.size}; }
constexpr headwater_text text(std::string_view view) { return {view.data(), view.size()}; }

class Error : public std::runtime_error {
 public:
  Error(headwater_code code, const std::string& message)
      : std::runtime_error(message), code_(code) {}
  headwater_code code() const noexcept { return code_; }

 private:
  headwater_code code_;
};

namespace detail {

template <auto Free>
struct Deleter {
  template <class Handle>
  void operator()(Handle* handle) const noexcept {
    Free(handle);
  }
};

template <class Handle, auto Free>
using Owned = std::unique_ptr<Handle, Deleter<Free>>;

// The `finalize` of a context that was made by `new`.
template <class Context>
void delete_context(std::uintptr_t context) noexcept {
  delete reinterpret_cast<Context*>(context);
}

// Throws rather than let a wider integer wrap around.
template <std::integral Integer>
std::int64_t to_int64(Integer integer) {
  if constexpr (std::numeric_limits<Integer>::digits > 63) {
    bool fits = integer <= Integer{INT64_MAX};
    if constexpr (std::numeric_limits<Integer>::is_signed) fits &= integer >= Integer{INT64_MIN};
    if (!fits) throw Error(HEADWATER_INVALID_ARGUMENT, "the integer does not fit in a BIGINT");
  }
  return static_cast<std::int64_t>(integer);
}

// Rounds down. Throws rather than let a time in a coarser unit wrap around.
template <class Unit>
std::int64_t to_microseconds(std::chrono::sys_time<Unit> time) {
  if constexpr (!std::same_as<Unit, Duration>) {
    const std::chrono::duration<double, std::micro> rough = time.time_since_epoch();
    if (!(rough.count() > -0x1p63 && rough.count() < 0x1p63)) {
      throw Error(HEADWATER_INVALID_ARGUMENT, "the time does not fit in a TIMESTAMP");
    }
  }
  return std::chrono::floor<Duration>(time).time_since_epoch().count();
}

template <class Struct>
class Borrowed {
 public:
  Borrowed(const Struct& borrowed) : borrowed_(&borrowed) {}
  const Struct& operator*() const { return *borrowed_; }
  const Struct* operator->() const { return borrowed_; }

 private:
  const Struct* borrowed_;
};

}  // namespace detail

// Throws the error that a C function returned, if any, and frees it.
inline void check(headwater_error* error) {
  if (error == nullptr) return;
  const detail::Owned<headwater_error, headwater_error_free> owned(error);
  throw Error(headwater_error_code(error), std::string(view(headwater_error_message(error))));
}

// A C array whose elements are seen as `View`s.
template <class View, class Element>
class List {
 public:
  class iterator {
   public:
    using value_type = View;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    explicit iterator(const Element* at) : at_(at) {}
    View operator*() const { return View(*at_); }
    iterator& operator++() {
      ++at_;
      return *this;
    }
    iterator operator++(int) { return iterator(at_++); }
    bool operator==(const iterator&) const = default;

   private:
    const Element* at_ = nullptr;
  };

  List(const Element* first, std::size_t size) : first_(first), size_(size) {}
  iterator begin() const { return iterator(first_); }
  iterator end() const { return iterator(first_ + size_); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  View operator[](std::size_t index) const { return View(first_[index]); }

 private:
  const Element* first_;
  std::size_t size_;
};

}  // namespace headwater
