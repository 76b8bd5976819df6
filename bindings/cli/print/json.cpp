#include "bindings/cli/print/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <headwater/base.hpp>

#include "bindings/cli/print/values.hpp"

namespace hw::cli {
namespace {

using headwater::view;
using namespace std::string_view_literals;

// DEL and the C1 controls are escaped too, as JSON often ends up on a terminal.
void append_escaped(Writer& out, std::string_view text) {
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte > '"' && byte != '\\' && byte < 0x7F) continue;
    const bool is_c1 = byte == 0xC2 && at + 1 < text.size() && (text[at + 1] & 0xE0) == 0x80;
    if (byte == ' ' || byte == '!' || (byte > 0x7F && !is_c1)) continue;

    out += text.substr(copied, at - copied);
    if (is_c1) byte = text[++at];
    copied = at + 1;
    if (const auto index = "\"\\\n\r\t"sv.find(static_cast<char>(byte));
        index != std::string_view::npos) {
      (out += '\\') += "\"\\nrt"[index];
    } else {
      out += fmt::format("\\u{:04x}", byte);
    }
  }
  out += text.substr(copied);
}

void append_string(Writer& out, std::string_view text) {
  append_escaped(out += '"', text);
  out += '"';
}

void append_id(Writer& out, const headwater_id& id, bool is_step = false) {
  append_escaped(out += '"', view(id.stream->name));
  append_id_suffix(out, id, is_step);
  out += '"';
}

void append_quoted_time(Writer& out, std::int64_t time) {
  if (time == HEADWATER_NO_TIME) {
    out += "null"sv;
  } else {
    append_time(out += '"', time);
    out += '"';
  }
}

void append_value(Writer& out, const headwater_value& value) {
  if (value.type == HEADWATER_BIGINT || value.type == HEADWATER_BOOLEAN ||
      (value.type == HEADWATER_DOUBLE && std::isfinite(value.real))) {
    append_plain(out, value);
  } else if (value.type == HEADWATER_TEXT) {
    append_string(out, view(value.text));
  } else if (value.type == HEADWATER_NULL) {
    out += "null"sv;
  } else {
    append_plain(out += value.type == HEADWATER_BYTEA ? "\"\\"sv : "\""sv, value);
    out += '"';
  }
}

void append_cells(Writer& out, const headwater_stream& stream, const headwater_value* values) {
  out += '{';
  for (std::size_t column = 0; column < stream.column_count; ++column) {
    if (column > 0) out += ',';
    append_string(out, view(stream.columns[column].name));
    append_value(out += ':', values[column]);
  }
  out += '}';
}

template <class Element, class Append>
void append_list(Writer& out, std::string_view key, const Element* elements, std::size_t count,
                 Append append) {
  ((out += ",\""sv) += key) += "\":["sv;
  for (std::size_t at = 0; at < count; ++at) {
    if (at > 0) out += ',';
    append(elements[at]);
  }
  out += ']';
}

void append_time_and_cells(Writer& out, const headwater_row& row) {
  append_quoted_time(out += ",\"time\":"sv, row.time);
  append_cells(out += ",\"row\":"sv, *row.id.stream, row.values);
}

void append_members(Writer& out, const headwater_row& row) {
  append_id(out += "\"id\":"sv, row.id);
  append_time_and_cells(out, row);
}

void append_row(Writer& out, const headwater_row& row) {
  append_members(out += '{', row);
  out += '}';
}

void append_whole_inputs(Writer& out, const headwater_row* rows, std::size_t count) {
  append_list(out, "inputs", rows, count, [&](const auto& row) { append_row(out, row); });
}

void append_parents_and_steps(Writer& out, const headwater_explanation& why) {
  const auto append_parents = [&](const headwater_row& row) {
    append_list(out, "parents", row.parents, row.parent_count, [&](const headwater_row* parent) {
      append_id(out, parent->id, is_step(*parent, why));
    });
  };
  append_parents(*why.result);
  append_list(out, "steps", why.steps, why.step_count, [&](const headwater_row& step) {
    append_id(out += "{\"id\":"sv, step.id, true);
    append_string(out += ",\"view\":"sv, view(step.id.stream->name));
    append_time_and_cells(out, step);
    append_parents(step);
    out += '}';
  });
}

void append_stream(Writer& out, const headwater_stream& stream) {
  append_string(out += "\"name\":", view(stream.name));
  append_string(out += ",\"kind\":", kind_name(stream.kind));
  append_list(out, "columns", stream.columns, stream.column_count, [&](const auto& column) {
    append_string(out += "{\"name\":", view(column.name));
    append_string(out += ",\"type\":", type_name(column.type));
    out += '}';
  });
}

void append_explanation(Writer& out, const headwater_explanation& explanation) {
  append_members(out += '{', *explanation.result);
  append_whole_inputs(out, explanation.inputs, explanation.input_count);
  append_parents_and_steps(out, explanation);
  out += '}';
}

void append_event(Writer& out, const headwater_event& event, std::size_t object) {
  out += "{\"event\":"sv;
  switch (event.kind) {
    case HEADWATER_EVENT_STREAM:
      append_stream(out += "\"stream\",", *event.stream);
      append_string(out += ",\"run\":", view(event.run));
      break;
    case HEADWATER_EVENT_INPUTS:
      append_members(out += "\"input\","sv, event.rows[object]);
      break;
    case HEADWATER_EVENT_RESULT:
      append_members(out += "\"result\","sv, *event.explanation->result);
      append_list(out, "inputs", event.explanation->inputs, event.explanation->input_count,
                  [&](const headwater_row& input) { append_id(out, input.id); });
      append_parents_and_steps(out, *event.explanation);
      break;
    case HEADWATER_EVENT_EXPIRED:
      append_id(out += "\"expired\",\"id\":"sv, event.rows[object].id);
      break;
    case HEADWATER_EVENT_WATERMARK:
      append_quoted_time(out += "\"watermark\",\"time\":", event.time);
      break;
    case HEADWATER_EVENT_REJECTED:
      append_string(out += "\"rejected\",\"stream\":", view(event.stream->name));
      append_string(out += ",\"reason\":", reason_name(event.reason));
      out += fmt::format(",\"count\":{}", event.count);
      break;
    case HEADWATER_EVENT_SNAPSHOT:
      append_string(out += "\"snapshot\",\"run\":", view(event.run));
      append_whole_inputs(out, event.rows, event.row_count);
      break;
    case HEADWATER_EVENT_END:
      append_string(out += "\"end\",\"run\":", view(event.run));
      break;
    case HEADWATER_EVENT_GAP:
      append_string(out += "\"gap\",\"message\":", view(event.message));
      out += fmt::format(",\"frames\":{}", event.count);
      break;
    case HEADWATER_EVENT_MISSING:
      append_string(out += "\"missing\",\"stream\":", view(event.stream->name));
      out += fmt::format(",\"partition\":{}", event.partition);
      append_quoted_time(out += ",\"from\":", event.time);
      append_quoted_time(out += ",\"to\":", event.end_time);
      break;
    case HEADWATER_EVENT_PREDECESSOR:
      append_string(out += "\"predecessor\",\"run\":", view(event.run));
      append_string(out += ",\"predecessor\":", view(event.predecessor));
      break;
    default:
      out += "null";
  }
  out += '}';
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  write_to(out, [&](Writer& writer) { append_string(writer, text); });
}

void append_json_id(std::string& out, const headwater_id& id, bool is_step) {
  write_to(out, [&](Writer& writer) { append_id(writer, id, is_step); });
}

void append_json_cells(std::string& out, const headwater_stream& stream,
                       const headwater_value* values) {
  write_to(out, [&](Writer& writer) { append_cells(writer, stream, values); });
}

void append_json_row(std::string& out, const headwater_row& row) {
  write_to(out, [&](Writer& writer) { append_row(writer, row); });
}

void append_json_explanation(std::string& out, const headwater_explanation& explanation) {
  write_to(out, [&](Writer& writer) { append_explanation(writer, explanation); });
}

void append_json_event(std::string& out, const headwater_event& event, std::size_t object) {
  write_to(out, [&](Writer& writer) { append_event(writer, event, object); });
}

std::size_t count_json_objects(const headwater_event& event) {
  if (event.kind == HEADWATER_EVENT_INPUTS || event.kind == HEADWATER_EVENT_EXPIRED) {
    return event.row_count;
  }
  return event.kind >= HEADWATER_EVENT_STREAM && event.kind <= HEADWATER_EVENT_PREDECESSOR ? 1 : 0;
}

}  // namespace hw::cli
