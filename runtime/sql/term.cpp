#include "runtime/sql/term.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "runtime/sql/limits.hpp"

namespace hw::sql {
namespace {

auto identity_of(const Term& term) {
  return std::tuple(term.hash, term.form, term.type, std::string_view(term.text), term.number,
                    std::bit_cast<std::uint64_t>(term.real), term.is_null, term.is_distinct,
                    term.is_filtered, term.windowing.get());
}

void collect(const Terms& terms, Form form, Layout& found) {
  for (const TermPtr& term : terms) {
    if (term->form == form) {
      found.find_or_append(term);
    } else if (term->has(form)) {
      collect(term->parts, form, found);
    }
  }
}

}  // namespace

TermPtr make_term(Term term) {
  const auto mix = [&](std::size_t more) { term.hash = (term.hash ^ more) * 0x100000001B3 + 1; };
  term.hash = std::hash<std::string>()(term.text);
  mix(static_cast<std::size_t>(term.form));
  mix(term.number);
  mix(std::hash<double>()(term.real));
  // A long constant is copied wherever it is used, so it counts for more.
  term.size = 1 + term.text.size() / 64;
  term.forms = 1U << static_cast<int>(term.form);
  term.can_fail = term.function != nullptr || (term.builtin != nullptr && term.builtin->can_fail);
  if (term.form == Form::column) term.least_column = term.greatest_column = term.number;
  for (const TermPtr& part : term.parts) {
    mix(part->hash);
    term.size += part->size;
    term.forms |= part->forms;
    term.can_fail |= part->can_fail;
    term.least_column = std::min(term.least_column, part->least_column);
    term.greatest_column = std::max(term.greatest_column, part->greatest_column);
  }
  if (term.size > kMaxTerms) {
    refuse(term.place, "written out, this has more than {} terms; compute its parts in a view",
           kMaxTerms);
  }
  return std::make_shared<const Term>(std::move(term));
}

TermPtr make_term(Form form, Type type, Terms parts, Place place) {
  return make_term({.form = form, .type = type, .place = place, .parts = std::move(parts)});
}

TermPtr make_constant(Type type, const Value& value, Place place) {
  return make_term({.type = type,
                    .place = place,
                    .text = std::string(value.bytes),
                    .number = value.integer,
                    .real = value.real,
                    .is_null = value.type == Type::null});
}

TermPtr make_edge(Edge edge, const std::shared_ptr<const Windowing>& windowing, TermPtr time) {
  constexpr const char* kNames[] = {"window_start", "window_end", "window_time"};
  return make_term({.form = Form::edge,
                    .type = Type::timestamp,
                    .place = windowing->place,
                    .parts = {std::move(time)},
                    .text = kNames[static_cast<int>(edge)],
                    .number = static_cast<int>(edge),
                    .windowing = windowing});
}

bool same(const Term& a, const Term& b) {
  return &a == &b || (identity_of(a) == identity_of(b) &&
                      std::equal(a.parts.begin(), a.parts.end(), b.parts.begin(), b.parts.end(),
                                 [](const TermPtr& x, const TermPtr& y) { return same(*x, *y); }));
}

Terms find_distinct(const Terms& terms, Form form) {
  Layout found;
  collect(terms, form, found);
  return found.terms();
}

void split_conjuncts(const TermPtr& condition, Terms& conjuncts) {
  if (condition->form != Form::all_of) return conjuncts.push_back(condition);
  for (const TermPtr& part : condition->parts) split_conjuncts(part, conjuncts);
}

Layout::Layout(const Terms& terms) {
  for (const TermPtr& term : terms) append(term);
}

std::optional<std::size_t> Layout::find(const Term& term) const {
  for (auto [at, end] = places_.equal_range(term.hash); at != end; ++at) {
    if (same(*terms_[at->second], term)) return at->second;
  }
  return std::nullopt;
}

void Layout::append(TermPtr term) {
  if (term && !find(*term)) places_.emplace(term->hash, terms_.size());
  terms_.push_back(std::move(term));
}

std::size_t Layout::find_or_append(const TermPtr& term) {
  if (const auto place = find(*term)) return *place;
  append(term);
  return terms_.size() - 1;
}

bool Layout::covers(const Term& term) const {
  return find(term) || (term.form != Form::column &&
                        std::all_of(term.parts.begin(), term.parts.end(),
                                    [&](const TermPtr& part) { return covers(*part); }));
}

Layout Layout::used_by(const Terms& terms) const {
  Layout used;
  add_used(terms, used);
  return used;
}

void Layout::add_used(const Terms& terms, Layout& used) const {
  for (const TermPtr& term : terms) {
    if (term->form != Form::constant && find(*term)) {
      used.find_or_append(term);
    } else {
      add_used(term->parts, used);
    }
  }
}

}  // namespace hw::sql
