#include "bindings/cli/restart/positions.hpp"

#include <iomanip>
#include <map>
#include <sstream>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"

// The text has a heading, the flags, and a line for each input. docs/journal.md explains it.
namespace hw::cli {
namespace {

constexpr std::string_view kHeading = "headwater run 1";

struct Saved {
  std::string kind;
  bool has_ended = false;
  Bookmark bookmark;
  Fingerprint print;
  std::uint64_t read_size = 0;
  std::uint64_t read_hash = 0;
  std::optional<Origin> origin;
  std::string text;  // of its line, after its name
};

struct SavedInputs {
  std::string flags;
  std::map<std::string, Saved> partitions;
};

std::string name_of(std::uint32_t partition, std::string_view table) {
  return fmt::format("partition {} of {}", partition, table);
}
std::string name_of(const Partition& partition) {
  return name_of(partition.number, partition.table);
}
std::string table_in(const std::string& name) { return name.substr(name.find(" of ") + 4); }

void check_file(const Partition& partition, const Saved& saved, Digest& digest) {
  const bool was_rotated =
      !saved.has_ended &&
      partition.input->turn_back(saved.bookmark, saved.print.modified,
                                 [&](const File& file) { return saved.print.is_start_of(file); });
  const File& file = *partition.input->file();
  std::string difference = was_rotated ? "" : saved.print.difference(file);
  if (difference.empty()) {
    digest.extend(file, saved.read_size);
    if (digest.current().hash != saved.read_hash) difference = "what had been read of it differs";
  }
  if (!difference.empty()) {
    if (!saved.bookmark.identity.empty() && !saved.has_ended) {
      difference += fmt::format(
          ". If it was rotated, resume with --follow or --keep-open, and with the old file beside "
          "it, uncompressed, under a name such as {}.1. If that is gone, start a new run",
          file.name());
    }
    fail("the input {} has changed since the checkpoint was made: {}", file.name(), difference);
  }
  if (file.size() == saved.print.size) return;
  if (saved.has_ended) {
    say(file.name() + " has grown, but the run had reached its end, so no more of it is read");
  } else if (partition.is_sorted) {
    fail("the input {} has grown, so --sort would not give its rows in the same order",
         file.name());
  }
}

SavedInputs parse(std::string_view text) {
  std::istringstream in{std::string(text)};
  std::string heading;
  SavedInputs all;
  if (!std::getline(in, heading) || heading != kHeading || !(in >> std::quoted(all.flags))) {
    fail("the checkpoint was not made by `headwater run`, or by a later release of it");
  }
  std::string name;
  std::streamoff start = 0;
  for (Saved one; in >> std::quoted(name) &&
                  (start = in.tellg(), in >> std::quoted(one.kind)) >> one.has_ended >>
                      one.bookmark.rows >> one.bookmark.offset >> one.bookmark.line >>
                      one.bookmark.in_skipped_line >> one.print.size >> one.print.modified >>
                      one.print.hash >> one.read_size >> one.read_hash;) {
    ParserState& parser = one.bookmark.parser = {};
    if (in.peek() == ' ') in >> parser.context >> std::quoted(parser.learnt);
    one.origin.reset();
    one.bookmark.identity.clear();
    if (in.peek() == ' ') {
      Origin& origin = one.origin.emplace();
      in >> origin.flag >> origin.index >> std::quoted(one.bookmark.identity);
    }
    one.bookmark.rows_before = 0;
    if (in.peek() == ' ') in >> one.bookmark.rows_before;
    one.text = text.substr(start, in.tellg() - start);
    all.partitions[name] = one;
  }
  return all;
}

}  // namespace

std::vector<KnownPartition> Positions::partitions_in(std::string_view saved) {
  std::vector<KnownPartition> known;
  for (const auto& [name, one] : parse(saved).partitions) {
    KnownPartition partition{.kind = one.kind, .origin = one.origin, .has_ended = one.has_ended};
    std::string word;
    std::istringstream(name) >> word >> partition.number;
    partition.table = table_in(name);
    known.push_back(std::move(partition));
  }
  return known;
}

Positions::Positions(std::deque<Partition>& partitions, const FileFlags& flags)
    : partitions_(partitions),
      reading_(describe(flags)),
      prints_(partitions.size()),
      digests_(partitions.size()) {}

void Positions::watch_files() {
  if (std::exchange(is_watching_, true)) return;  // other threads may be reading by now
  for (std::size_t i = 0; i < partitions_.size(); ++i) watch_file(i);
}

void Positions::watch_file(std::size_t partition) {
  const File* file = partitions_[partition].input->file();
  if (file == nullptr) return;
  file->watch([file, &digest = digests_[partition]](std::size_t offset, std::string_view bytes) {
    digest.add(*file, offset, bytes);
  });
}

void Positions::note_rotations() {
  rotations_.resize(partitions_.size());
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    const std::uint64_t rotations = partitions_[i].input->rotations();
    if (std::exchange(rotations_[i], rotations) == rotations) continue;
    prints_[i] = {};
    digests_[i].clear();
    watch_file(i);
  }
}

std::string Positions::save() {
  watch_files();
  prints_.resize(partitions_.size());
  digests_.resize(partitions_.size());
  note_rotations();
  std::ostringstream out;
  out << kHeading << '\n' << std::quoted(reading_) << '\n';
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    const Partition& partition = partitions_[i];
    Fingerprint& print = prints_[i];
    // Rows may have been read from what was added, unless the file was sorted without them.
    const File* file = partition.input->file();
    const bool may_be_behind = !partition.has_ended || digests_[i].current().size > print.size;
    if (file != nullptr && may_be_behind && (file->size() > print.size || print.modified == 0) &&
        (!partition.is_sorted || print.size == 0)) {
      print = Fingerprint::of(*file);
    }
    // What was just examined may already be the next file of a log.
    if (file != nullptr && partition.input->turn_to_copy()) print = Fingerprint::of(*file);
    const Bookmark& at = partition.bookmark;
    const auto [read_size, read_hash] = digests_[i].current();
    out << std::quoted(name_of(partition)) << ' ' << std::quoted(partition.input->kind())
        << fmt::format(" {:d} {} {} {} {:d} {} {} {} {} {}", partition.has_ended, at.rows,
                       at.offset, at.line, at.in_skipped_line, print.size, print.modified,
                       print.hash, read_size, read_hash);
    const bool is_topic = file == nullptr && partition.input->can_replay();
    const bool is_log = file != nullptr && (!at.identity.empty() || at.rows_before > 0);
    if (is_topic || is_log || at.parser != ParserState()) {
      out << ' ' << at.parser.context << ' ' << std::quoted(at.parser.learnt);
    }
    if (is_topic || is_log) {
      out << ' ' << partition.origin.flag << ' ' << partition.origin.index << ' '
          << std::quoted(at.identity);
    }
    if (is_log) out << ' ' << at.rows_before;
    out << '\n';
  }
  return out.str();
}

void Positions::restore(std::string_view text, bool allows_other_lookups) {
  auto [flags, all] = parse(text);
  if (flags != reading_) fail("the flags for reading inputs have changed: they were {}", flags);
  for (std::size_t i = 0; i < partitions_.size(); ++i) {
    Partition& partition = partitions_[i];
    const auto entry = all.extract(name_of(partition));
    if (!entry) fail("the inputs have changed: the checkpoint has no {}", name_of(partition));
    const Saved& saved = entry.mapped();
    if (saved.kind != partition.input->kind()) {
      fail("the inputs have changed: {} was {}, and is now {}", entry.key(), saved.kind,
           partition.input->kind());
    }
    const bool may_differ =
        allows_other_lookups && saved.has_ended && partition.time_column == Table::kNoTime;
    if (partition.input->file() != nullptr && !may_differ)
      check_file(partition, saved, digests_[i]);
    prints_[i] = saved.print;
    partition.bookmark = saved.bookmark;
    partition.has_ended = saved.has_ended;
    if (saved.has_ended) continue;
    if (partition.input->can_replay()) {
      partition.input->resume(saved.bookmark, partition.batch);
    } else if (partition.is_sorted) {
      fail("{} cannot be read again, and the rows that --sort had gathered from it are lost",
           partition.input->name());
    }
  }
  if (!all.empty()) fail("the inputs have changed: none is given for {}", all.begin()->first);
  watch_files();
}

std::uint64_t Positions::rows_in(std::string_view saved, const std::string& table,
                                 std::uint32_t partition) {
  return parse(saved).partitions[name_of(partition, table)].bookmark.rows;
}

bool Positions::has_other_files(std::string_view saved, const std::string& table,
                                const std::string& old_name) const {
  auto all = parse(saved).partitions;
  std::erase_if(all, [&](const auto& entry) { return table_in(entry.first) != old_name; });
  for (const Partition& partition : partitions_) {
    if (partition.table != table) continue;
    const auto entry = all.extract(name_of(partition.number, old_name));
    if (!entry || entry.mapped().kind != partition.input->kind()) return true;
    const Fingerprint& print = entry.mapped().print;
    const File* file = partition.input->file();
    if (file != nullptr && (file->size() != print.size || !print.difference(*file).empty()))
      return true;
  }
  return !all.empty();
}

std::string Positions::obstacle_to_rereading(
    std::string_view saved, const std::map<std::string, std::string>& old_names) const {
  auto all = parse(saved).partitions;
  for (const Partition& partition : partitions_) {
    if (partition.time_column == Table::kNoTime) continue;
    const File* file = partition.input->file();
    if (file == nullptr || !partition.input->can_replay())
      return "its inputs are not all files that can be read again";
    const auto old = old_names.find(partition.table);
    if (old == old_names.end()) continue;
    const auto entry = all.extract(name_of(partition.number, old->second));
    if (entry &&
        (entry.mapped().bookmark.rows_before > 0 || !entry.mapped().print.is_start_of(*file)))
      return fmt::format("{} has been rotated or altered since its first row was read",
                         file->name());
  }
  return "";
}

std::string Positions::merged(std::string_view saved,
                              const std::map<std::string, std::string>& old_names,
                              std::string_view fresh, const FileFlags& flags) {
  std::ostringstream out;
  out << kHeading << '\n' << std::quoted(describe(flags)) << '\n';
  for (const auto& [name, one] : parse(saved).partitions) {
    for (const auto& [table, old_name] : old_names) {
      if (table_in(name) == old_name)
        out << std::quoted(name.substr(0, name.size() - old_name.size()) + table) << one.text
            << '\n';
    }
  }
  if (fresh.empty()) return out.str();
  for (const auto& [name, one] : parse(fresh).partitions) {
    if (!old_names.contains(table_in(name))) out << std::quoted(name) << one.text << '\n';
  }
  return out.str();
}

}  // namespace hw::cli
