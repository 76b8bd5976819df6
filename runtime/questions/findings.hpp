#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "runtime/provenance/model/explanation_builder.hpp"

// The answer to why-not: what became of the candidates.
namespace hw::questions {

// The columns of a finding's row, and which of them a condition compared.
struct RowShape {
  bool operator==(const RowShape&) const = default;

  std::vector<Field> columns;
  std::vector<std::size_t> compared{};
  std::vector<std::size_t> repeats{};  // those with the value of a compared one, under another name
};

struct FoundRow {
  bool operator<(const FoundRow& other) const {
    return std::tie(miss, arrival) < std::tie(other.miss, other.arrival);
  }

  double miss;  // how far a compared value was from passing
  std::uint64_t arrival;
  const RowShape* shape;
  std::unique_ptr<ExplanationBuilder> builder;
  const Explanations* explained;  // the row and its inputs, in `builder`
};

struct Finding {
  // Numbered as in the C ABI.
  enum class Kind : std::uint32_t {
    result = 1,
    different,
    dropped,
    unmatched,
    rejected,
    waiting,
    absent
  };

  struct Key {
    auto operator<=>(const Key&) const = default;

    Kind kind = Kind::result;
    std::string view;
    std::string condition{};  // the term that failed
    std::string message{};
  };

  Key key;
  std::size_t node = 0;  // where it was first found; later ones are nearer to the view in question
  std::uint64_t count = 0;
  std::vector<FoundRow> rows{};  // the nearest misses: a heap, until they are taken
};

// An input of a row that is being added.
struct FoundInput {
  InputId id;
  const Stream* table;
  std::vector<Value> cells;
};

// The tables and shapes that found rows point to. Each has an index of its own, whichever of a
// run's queries it came from.
struct FoundStreams {
  const Stream& keep(Stream stream);
  const RowShape& keep(const RowShape& shape);

  std::deque<Stream> streams;
  std::deque<RowShape> shapes;
};

struct Answer {
  std::vector<Finding> findings;
  std::shared_ptr<const FoundStreams> streams;
};

// Counts rows under their findings, and keeps the nearest misses of each.
class Findings {
 public:
  explicit Findings(std::size_t most_rows) : most_rows_(most_rows) {}

  Finding& at(const Finding::Key& key, std::size_t node);
  // Counts a row. If it returns true, the row is among the nearest, and must be added.
  bool count(Finding& finding, double miss) const;
  // `inputs` ascend.
  void add(Finding& finding, double miss, const RowShape& shape, Time time,
           std::span<const Value> cells, std::span<const FoundInput> inputs);
  // Moves the rows of one finding to another.
  void merge(Finding& from, Finding& into) const;

  // Gives what has been found since the last call, nearest first.
  Answer take();

 private:
  void keep_nearest(Finding& finding, FoundRow row) const;

  std::size_t most_rows_;
  std::map<Finding::Key, Finding> findings_;
  std::shared_ptr<FoundStreams> streams_ = std::make_shared<FoundStreams>();
  std::uint64_t arrivals_ = 0;
};

std::vector<Value> values_of(Views columns, std::size_t row);

}  // namespace hw::questions
