#include <optional>

#include "runtime/base/time_pattern.hpp"
#include "runtime/expr/casts.hpp"
#include "runtime/expr/kernel.hpp"
#include "runtime/expr/time_template.hpp"
#include "runtime/expr/zone.hpp"

// Times to and from text by a pattern. The binder has checked that the pattern and the zone, which
// it adds as a last argument, are constants that can be used.
namespace hw::kernel {
namespace {

using Syntax = TimeTemplate::Syntax;

struct Spelling {
  std::optional<TimeTemplate> writer;
  std::optional<TimePattern> reader;
  std::optional<TimeZone> zone;
};

template <Syntax syntax>
void add_spellings(FunctionRegistry& registry, std::string_view write, std::string_view read) {
  registry.add(write, {kTime, kText, kText}, kText,
               [](CallContext& call, Time time, Text pattern, Text zone) {
                 auto& spelling = call.state<Spelling>();
                 if (!spelling.writer) {
                   spelling.zone = TimeZone::find(zone);
                   spelling.writer.emplace(pattern, syntax);
                 }
                 const Time local_time = spelling.zone->to_local(time);
                 return spelling.writer->format(local_time, local_time - time);
               });
  registry.add(read, {kText, kText, kText}, kTime,
               [](CallContext& call, Text text, Text pattern, Text zone) {
                 auto& spelling = call.state<Spelling>();
                 if (!spelling.reader) {
                   spelling.zone = TimeZone::find(zone);
                   spelling.reader.emplace(TimeTemplate(pattern, syntax).as_strptime());
                 }
                 const std::optional<TimeFields> fields = spelling.reader->scan(trimmed(text));
                 std::optional<Time> time = fields ? fields->local_time() : std::nullopt;
                 if (time) {
                   time = in_range(fields->offset ? *time - *fields->offset
                                                  : spelling.zone->from_local(*time));
                 }
                 if (!time) call.error = "not a time that fits the pattern";
                 return time.value_or(0);
               });
}

}  // namespace

void add_time_texts(FunctionRegistry& registry) {
  add_spellings<Syntax::postgres>(registry, "to_char", kReadTime);
  add_spellings<Syntax::java>(registry, kWriteJavaTime, kReadJavaTime);
}

}  // namespace hw::kernel
