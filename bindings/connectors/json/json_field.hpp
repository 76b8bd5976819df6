#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace hw::connectors {

// Decides which key of a JSON row fills a column. Several spellings may match the column's field,
// and rows may differ in which they use. But two keys in one row are two fields, so it remembers
// the one that lost, and never lets that stand in for the other.
class JsonField {
 public:
  // Refuses a path that cannot select one value.
  JsonField(std::string column, std::string field);

  const std::string& loose() const { return loose_; }
  // `path` is keys and indexes, joined by dots.
  bool is_exactly(std::string_view path) const { return path == field_ || path == path_; }
  bool was_seen() const { return was_seen_; }

  struct Choice {
    std::optional<std::size_t> index;  // of the path that fills the column, if one does
    std::string problem;
  };
  // Of all the paths in a row that match.
  Choice choose(std::span<const std::string> paths);

  // Whether `choose` has learnt something since the last call.
  bool take_news() { return std::exchange(has_news_, false); }
  // Appends what it has learnt, which `recall` takes from the start of a text.
  void save(std::string& learnt) const;
  void recall(std::string_view& learnt);

 private:
  // The letters are stored in checkpoints.
  enum class Role : char {
    unknown = '?',
    used = 'u',      // it has filled the column
    other = 'o',     // it is another field
    doubtful = 'd',  // it came with another that matched as well as it does
  };

  Role role_of(std::string_view path) const;
  void set_role(const std::string& path, Role role);
  int rank(const std::string& path) const;

  std::string column_;
  std::string field_;
  std::string path_;  // the field, with a[0] as a.0
  std::string loose_;
  std::map<std::string, Role, std::less<>> roles_;  // of the paths that match loosely
  bool was_seen_ = false;
  bool has_news_ = false;
};

}  // namespace hw::connectors
