#include "capi/src/options.hpp"

#include "capi/src/guard.hpp"

using namespace hw::capi;

const hw::Options& hw::capi::settings_of(const headwater_options* options) {
  static const Options defaults;
  return options == nullptr ? defaults : options->settings;
}

headwater_error* headwater_options_new(headwater_options** options) {
  return guard([&] {
    auto& made = out(options, "options");
    made = new headwater_options;
  });
}

headwater_error* headwater_options_set_text(headwater_options* options, headwater_text name,
                                            headwater_text value) {
  return guard([&] {
    required(options, "options")
        .settings.set(text_of(name, "name"), std::string(bytes_of(value, "value")));
  });
}

headwater_error* headwater_options_set_integer(headwater_options* options, headwater_text name,
                                               int64_t value) {
  return guard([&] { required(options, "options").settings.set(text_of(name, "name"), value); });
}

headwater_error* headwater_options_set_double(headwater_options* options, headwater_text name,
                                              double value) {
  return guard([&] { required(options, "options").settings.set(text_of(name, "name"), value); });
}

void headwater_options_free(headwater_options* options) { delete options; }

hw::sql::Dialect hw::capi::dialect_of(const headwater_options* options, sql::Dialect otherwise) {
  const std::string name = settings_of(options).text("dialect", name_of(otherwise));
  for (const sql::Dialect dialect : {sql::Dialect::headwater, sql::Dialect::flink}) {
    if (name == name_of(dialect)) return dialect;
  }
  fail(Code::invalid_argument, "dialect must be headwater or flink, not '{}'", name);
}
