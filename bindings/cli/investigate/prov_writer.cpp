// W3C PROV-JSON: each row is an entity, and was derived from its parents.

#include <unistd.h>

#include <array>
#include <cctype>
#include <cmath>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/output.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/investigate/graph_writer.hpp"
#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {
namespace {

// A qualified name stands for an IRI, so its local part is percent-encoded.
void append_name(std::string& out, std::string_view prefix, std::string_view local) {
  out.append(1, '"').append(prefix).append(1, ':');
  for (const unsigned char byte : local) {
    if (std::isalnum(byte) != 0 || byte == '_') {
      out += static_cast<char>(byte);
    } else {
      out += fmt::format("%{:02X}", byte);
    }
  }
  out += '"';
}

void append_literal(std::string& out, const headwater_value& value) {
  if (value.type == HEADWATER_TEXT) return append_json_string(out, headwater::view(value.text));
  if (value.type == HEADWATER_BOOLEAN) return append_plain(out, value);
  std::string text;
  append_plain(text, value);
  const char* type = value.type == HEADWATER_BIGINT    ? "long"
                     : value.type == HEADWATER_DECIMAL ? "decimal"
                                                       : "dateTime";
  if (value.type == HEADWATER_BYTEA) {
    type = "hexBinary";
    text.erase(0, 2);
  } else if (value.type == HEADWATER_DOUBLE) {
    type = "double";
    if (std::isinf(value.real)) text = value.real > 0 ? "INF" : "-INF";
  }
  out += fmt::format(R"({{"$":"{}","type":"xsd:{}"}})", text, type);
}

class ProvWriter final : public GraphWriter {
 public:
  ProvWriter(File file, const std::string& run) : output_(std::move(file)) {
    output_.text() =
        fmt::format(R"({{"prefix":{{"hw":"urn:headwater:","column":"urn:headwater:column:",)"
                    R"("run":"urn:headwater:run:{}:"}},"entity":{{)",
                    run);
  }

  void node(const Node& node) override {
    std::string& out = output_.text();
    if (nodes_++ > 0) out += ',';
    output_.end_line();
    append_name(out, "run", node.id);
    out += fmt::format(R"(:{{"prov:type":{{"$":"hw:{}","type":"prov:QUALIFIED_NAME"}})", node.kind);
    append_json_string(out += R"(,"prov:label":)", node.id);
    append_json_string(out += R"(,"hw:stream":)", node.row.stream().name());
    if (node.row->time != HEADWATER_NO_TIME) {
      append_literal(out += R"(,"hw:time":)", {HEADWATER_TIMESTAMP, 0, node.row->time});
    }
    const headwater_value* value = node.row->values;
    for (const headwater_field& column : node.row.stream().columns()) {
      if (value->type != HEADWATER_NULL) {
        append_name(out += ',', "column", headwater::view(column.name));
        append_literal(out += ':', *value);
      }
      ++value;
    }
    out += '}';
  }

  // The format has all derivations under one key, so they wait in a file for the last entity.
  void edge(const std::string& child, const std::string& parent) override {
    pending_ += edges_++ > 0 ? ",\n" : "\n";
    append_name(pending_ += fmt::format(R"("_:d{}":{{"prov:generatedEntity":)", edges_), "run",
                child);
    append_name(pending_ += R"(,"prov:usedEntity":)", "run", parent);
    pending_ += '}';
    if (pending_.size() < kChunk) return;
    if (!spill_) spill_.emplace(File::temporary());
    spill_->write(pending_);
    pending_.clear();
  }

  void finish() override {
    output_.text() += "\n},\"wasDerivedFrom\":{";
    std::array<char, kChunk> chunk{};
    for (off_t offset = 0; spill_;) {
      const ssize_t count = ::pread(spill_->descriptor(), chunk.data(), chunk.size(), offset);
      if (count < 0) fail_to("read", spill_->name());
      if (count == 0) break;
      offset += count;
      output_.text().append(chunk.data(), count);
      output_.flush();
    }
    output_.text().append(pending_).append("\n}}\n");
    output_.flush();
  }

 private:
  static constexpr std::size_t kChunk = 64 << 10;

  Output output_;
  std::optional<File> spill_;
  std::string pending_;
  std::uint64_t nodes_ = 0;
  std::uint64_t edges_ = 0;
};

}  // namespace

std::unique_ptr<GraphWriter> prov_writer(File file, const std::string& run) {
  return std::make_unique<ProvWriter>(std::move(file), run);
}

}  // namespace hw::cli
