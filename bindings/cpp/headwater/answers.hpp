// The answers to why not, what stands out and what if, and what else a journal can tell.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "headwater/base.hpp"
#include "headwater/rows.hpp"

namespace headwater {

class Finding : public detail::Borrowed<headwater_finding> {
 public:
  using Borrowed::Borrowed;
  headwater_finding_kind kind() const { return (*this)->kind; }
  std::string_view view() const { return headwater::view((*this)->view); }
  std::string_view condition() const { return headwater::view((*this)->condition); }
  std::string_view message() const { return headwater::view((*this)->message); }
  std::uint64_t count() const { return (*this)->count; }
  // The nearest misses, each with its inputs.
  List<ExplanationView, const headwater_explanation*> rows() const {
    return {(*this)->rows, (*this)->row_count};
  }
};

class Findings : public List<Finding, headwater_finding> {
 public:
  explicit Findings(headwater_findings* owned)
      : List(owned->findings, owned->count), owned_(owned) {}
  const headwater_findings* get() const { return owned_.get(); }

 private:
  detail::Owned<headwater_findings, headwater_findings_free> owned_;
};

class Deciding : public detail::Borrowed<headwater_deciding> {
 public:
  using Borrowed::Borrowed;
  std::string_view view() const { return headwater::view((*this)->view); }
  std::string_view aggregate() const { return headwater::view((*this)->aggregate); }
  List<Row, const headwater_row*> inputs() const { return {(*this)->inputs, (*this)->input_count}; }
};

class Trait : public detail::Borrowed<headwater_trait> {
 public:
  using Borrowed::Borrowed;
  Stream table() const { return *(*this)->table; }
  std::string_view column() const { return view((*this)->table->columns[(*this)->column].name); }
  Value value() const { return Value((*this)->value); }
};

class Summary : public detail::Borrowed<headwater_summary> {
 public:
  explicit Summary(headwater_summary* owned) : Borrowed(*owned), owned_(owned) {}
  ExplanationView explanation() const { return *(*this)->explanation; }
  List<Deciding, headwater_deciding> deciding() const {
    return {(*this)->deciding, (*this)->deciding_count};
  }
  std::span<const headwater_table_summary> tables() const {
    return {(*this)->tables, (*this)->table_count};
  }
  List<Trait, headwater_trait> traits() const { return {(*this)->traits, (*this)->trait_count}; }
  std::span<const headwater_text> notes() const { return {(*this)->notes, (*this)->note_count}; }

 private:
  detail::Owned<headwater_summary, headwater_summary_free> owned_;
};

// A result that only one of two queries gives.
struct Difference {
  bool is_added;
  Explanation explanation;
};

class Comparison {
 public:
  Comparison(headwater_comparison* owned, std::string_view note) : handle_(owned), note_(note) {}

  // Empty unless the comparison starts later than the run did.
  std::string_view note() const { return note_; }
  std::optional<Difference> next() {
    std::uint8_t is_added = 0;
    headwater_explanation* made = nullptr;
    check(headwater_comparison_next(handle_.get(), &is_added, &made));
    if (made == nullptr) return std::nullopt;
    return Difference{is_added != 0, Explanation(made)};
  }

 private:
  detail::Owned<headwater_comparison, headwater_comparison_free> handle_;
  std::string_view note_;
};

class Definition : public detail::Borrowed<headwater_definition> {
 public:
  using Borrowed::Borrowed;
  Stream stream() const { return *(*this)->stream; }
  std::string_view sql() const { return view((*this)->sql); }
  std::span<const headwater_stream* const> reads() const {
    return {(*this)->reads, (*this)->read_count};
  }
  std::span<const headwater_tested_column> tested() const {
    return {(*this)->tested, (*this)->tested_count};
  }
  Duration window() const { return Duration((*this)->window); }
};

class Outline : public List<Definition, headwater_definition> {
 public:
  explicit Outline(headwater_outline* owned)
      : List(owned->definitions, owned->count), owned_(owned) {}

 private:
  detail::Owned<headwater_outline, headwater_outline_free> owned_;
};

class Sample {
 public:
  explicit Sample(headwater_sample* owned) : owned_(owned) {}
  std::span<const std::int64_t> times() const { return {owned_->times, owned_->count}; }
  std::span<const double> values() const { return {owned_->values, owned_->count}; }
  std::uint64_t total() const { return owned_->total; }

 private:
  detail::Owned<headwater_sample, headwater_sample_free> owned_;
};

}  // namespace headwater
