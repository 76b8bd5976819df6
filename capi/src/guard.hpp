#pragma once

#include <headwater.h>

#include <span>
#include <string_view>

#include "runtime/base/error.hpp"

namespace hw::capi {

// Turns the exception being handled into an error.
headwater_error* current_error() noexcept;

// Runs the body of a C function.
template <class Body>
headwater_error* guard(Body&& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(Code::invalid_argument, "{} is NULL", name);
  return *pointer;
}

// It may be NULL if it is empty.
template <class T>
std::span<T> array_of(T* first, std::size_t count, std::string_view name) {
  return {count == 0 ? first : &required(first, name), count};
}

// An out-parameter, cleared so that it is zero after a failure. Take it before other arguments.
template <class T>
T& out(T* pointer, std::string_view name) {
  return required(pointer, name) = T{};
}

std::string_view bytes_of(headwater_text bytes, std::string_view name);
std::string_view text_of(headwater_text text, std::string_view name);  // checks for UTF-8

inline headwater_text to_c(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace hw::capi
