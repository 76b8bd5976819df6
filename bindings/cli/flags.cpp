// The flags. No other file includes CLI11, which is slow to compile.

#include "bindings/cli/flags.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <functional>
#include <memory>
#include <span>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/commands/commands.hpp"
#include "bindings/cli/console/question_process.hpp"
#include "bindings/cli/investigate/flags.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/bus/address.hpp"
#include "bindings/connectors/format/format.hpp"

namespace hw::cli {
namespace {

using CLI::App;
using CLI::Option;
using Words = std::vector<std::string>;

// A flag that may be repeated, with one value each time.
Option* add_repeated(App& app, const char* name, Words& values, const char* type,
                     const char* help) {
  return app.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
}

Option* add_text(App& app, const char* name, std::string& value, const char* type,
                 const char* help) {
  const auto not_empty = [](const std::string& text) { return text.empty() ? "is empty" : ""; };
  return app.add_option(name, value, help)->type_name(type)->check(not_empty);
}

void add_print_flags(App& app, PrintOptions& options, const Words& formats) {
  const auto set = [&options](const std::string& name) {
    options.format = name == "text" ? Format::text : name == "csv" ? Format::csv : Format::jsonl;
  };
  app.add_option_function<std::string>("--format", set, "How to print; text by default")
      ->type_name("")
      ->check(CLI::IsMember(formats));
  app.add_flag("--all", options.all, "Do not shorten long lists and cells in text");
}

void add_dialect(App& app, std::string& dialect) {
  app.add_option("--dialect", dialect, "Whose SQL it is; Headwater's by default")
      ->type_name("")
      ->check(CLI::IsMember({"headwater", "flink"}));
}

// Puts the flags that follow under a heading in --help.
void start_group(App& app, const char* heading) { app.option_defaults()->group(heading); }

void add_file_flags(App& app, FileFlags& flags) {
  start_group(app, "How files were saved");
  add_repeated(app, "--input-format", flags.format, "[TABLE=]FORMAT", format_names().c_str());
  add_repeated(app, "--delimiter", flags.delimiter, "[TABLE=]CHAR",
               "If it is none of , ; | and tab");
  add_repeated(app, "--quote", flags.quote, "[TABLE=]CHAR", "If it is not \", or none");
  add_repeated(app, "--escape", flags.escape, "[TABLE=]CHAR", "Such as \\, in MySQL's exports");
  add_repeated(app, "--decimal", flags.decimal, "[TABLE=]MARK",
               "'.' or ','; the other separates thousands");
  add_repeated(app, "--header", flags.header, "[TABLE=]LINE", "The header's line, or none");
  add_repeated(app, "--encoding", flags.encoding, "[TABLE=]NAME",
               "If it is not UTF-8, such as windows-1252");
}

void add_server_flags(App& app, ServerFlags& flags) {
  start_group(app, "Keys");
  add_text(app, "--secret-key", flags.secret_key, "FILE", "This server's key");
  add_repeated(app, "--allowed-keys", flags.allowed_keys, "FILE", "Public keys of subscribers");
  app.add_flag("--insecure", flags.insecure, "Listen beyond this host without keys");
}

void add_serve_flags(App& app, OutletFlags& arguments) {
  Option* serve =
      add_text(app, "--serve", arguments.serve, "ENDPOINT", "Serve subscribers, each at its pace");
  app.add_option("--wait-for", arguments.wait_for, "Start with N subscribers; never outrun them")
      ->type_name("N")
      ->check(CLI::Range(0, 64).description(""))
      ->needs(serve);
  add_text(app, "--buffer-size", arguments.buffer_size, "SIZE", "Frames kept for slow subscribers")
      ->needs(serve);
}

void add_publish_flags(App& app, PublisherFlags& flags) {
  Option* publish = add_text(app, "--publish", flags.endpoint, "ENDPOINT",
                             "Send on a PUB socket, which may drop frames");
  add_text(app, "--topic", flags.topic, "TOPIC", "The first part of each message")->needs(publish);
  Option* connect =
      app.add_flag("--connect", flags.connect, "Connect to a proxy instead of binding")
          ->needs(publish);
  add_text(app, "--server-key", flags.server_key, "FILE", "The proxy's public key")->needs(connect);
}

std::array<Option*, 3> add_journal_flags(App& app, JournalFlags& flags) {
  return {app.add_flag("--sync-every-frame", flags.sync_every_frame, "Rather than within a second"),
          add_text(app, "--retain-size", flags.retain_size, "SIZE",
                   "Delete the oldest segments beyond this"),
          add_text(app, "--retain-age", flags.retain_age, "DURATION",
                   "Delete segments older than this")};
}

void add_bus_config(App& app, std::string& path) {
  add_text(app, "--bus-config", path, "FILE", "TLS settings and credentials for buses");
}

void add_metrics(App& app, std::string& address) {
  add_text(app, "--metrics", address, "HOST:PORT", "Serve /metrics for Prometheus, and /health");
}

Option* add_console_url(App& app, std::string& url) {
  return add_text(app, "--console-url", url, "URL", "Link each result to its page in this console");
}

void add_topic_flags(App& app, TopicFlags& flags) {
  add_repeated(app, "--start-at", flags.start_at, "[TABLE=]WHERE",
               "oldest, newest, an offset or a time");
  add_text(app, "--stop-at", flags.stop_at, "TIME", "Read only messages from before it");
  app.add_flag("--stop-at-end", flags.stop_at_end, "Read only what topics hold at the start");
  add_text(app, "--group", flags.group, "NAME", "Commit Kafka offsets to it at each checkpoint");
  add_text(app, "--schema-registry", flags.schema_registry, "URL", "For messages in Avro");
}

void add_restart_flags(App& app, RestartFlags& flags) {
  add_text(app, "--checkpoint-every", flags.every, "DURATION",
           "10s by default; 50ms or more, or off")
      ->needs("--journal");
  app.add_flag("--resume", flags.resume, "Go on from the journal's checkpoint, if it has one")
      ->needs("--journal");
  app.add_flag("--changed", flags.changed, "Go on even if the query or a lookup file has changed")
      ->needs("--resume");
  app.add_flag("--start-empty", flags.start_empty, "Go on even if state cannot be rebuilt")
      ->needs("--changed");
}

void add_input_flags(App& app, InputFlags& inputs) {
  add_repeated(app, "--input", inputs.inputs, "TABLE=FILE|URL",
               "A file, a topic, or - for standard input; several are a table's partitions");
  add_repeated(app, "--sort", inputs.sorted_tables, "TABLE", "Order its files by event time first");
  app.add_flag("--follow", inputs.follow, "Wait for files to grow, and follow their rotation");
}

void add_reading_flags(App& app, InputFlags& inputs) {
  add_file_flags(app, inputs.files);
  add_repeated(app, "--field", inputs.files.fields, "[TABLE.]COLUMN=NAME",
               "A column's name in the header, or its path in JSON");
  start_group(app, "Buses: kafka://, nats:// or mqtt://HOST:PORT/TOPIC");
  add_topic_flags(app, inputs.topics);
}

void add_flags(App& app, RunArguments& arguments) {
  InputFlags& inputs = arguments.inputs;
  add_text(app, "query", arguments.query, "FILE", "The SQL to run")->required();
  add_dialect(app, arguments.dialect);
  add_input_flags(app, inputs);
  add_repeated(app, "--output", arguments.outputs, "[VIEW=]FILE|URL",
               "Write results to a .csv or .jsonl file, or send them to a topic");
  add_text(app, "--rejects", arguments.rejects, "FILE",
           "Write rejected rows here, and exit with 0");
  add_text(app, "--provenance", arguments.provenance, "", "backward, or forward if there is a feed")
      ->check(CLI::IsMember(Words{"off", "backward", "forward"}));
  add_text(app, "--print", arguments.print, "", "What to print; results by default")
      ->check(CLI::IsMember(Words{"results", "feed", "none"}));
  add_print_flags(app, arguments.printing, {"text", "jsonl", "csv"});
  add_text(app, "--view", arguments.view, "VIEW", "Print the results of this output alone");
  app.add_option("--memory-limit", arguments.memory_limit, "Fail rather than hold more, as 512MiB")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(true).description(""));
  app.add_option("--batch-rows", inputs.batch_rows, "The most rows to push at once")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000).description(""));
  app.add_option("--threads", inputs.threads, "For reading files; all cores by default")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  app.add_flag("--stats", arguments.stats, "Print counts and state by table and view at the end");
  add_text(app, "--stats-every", arguments.stats_every, "DURATION", "Print them while running");
  add_metrics(app, arguments.metrics);
  add_reading_flags(app, inputs);
  add_repeated(app, "--output-key", arguments.output_keys, "[VIEW=]COLUMN",
               "The Kafka key of a result; its id by default");
  Option* console_url = add_console_url(app, arguments.console_url);
  add_bus_config(app, inputs.bus_config);
  start_group(app, "The feed");
  OutletFlags& outlets = arguments.outlets;
  add_serve_flags(app, outlets);
  add_publish_flags(app, outlets.publish);
  Option* journal =
      add_text(app, "--journal", outlets.journal.directory, "DIR", "Write the feed to disk");
  for (Option* option : add_journal_flags(app, outlets.journal)) option->needs(journal);
  console_url->needs(journal);
  Option* record = add_text(app, "--record", outlets.journal.record, "DURATION",
                            "Keep all rows of so much event time, for why-not")
                       ->needs(journal);
  add_text(app, "--record-size", outlets.journal.record_size, "SIZE",
           "Keep fewer rather than take more")
      ->needs(record);
  add_restart_flags(app, arguments.restart);
  app.add_flag("--keep-open", inputs.keep_open, "Stop at the end of the files, to --resume later");
  app.get_option("--group")->needs("--journal");
  add_server_flags(app, outlets.server);
}

void add_flags(App& app, ClusterArguments& arguments) {
  add_flags(app, arguments.run);
  // They stay, so that using one is answered with the reason.
  for (const char* name : {"--checkpoint-every", "--resume", "--group", "--keep-open", "--changed",
                           "--start-empty", "--record", "--record-size"})
    app.get_option(name)->group("");
  arguments.run.restart.every = "off";
  start_group(app, "The cluster");
  app.add_option("--workers", arguments.workers, "Threads in each process; 1 by default")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  Option* hosts =
      add_text(app, "--hosts", arguments.hosts, "FILE", "A line of HOST:PORT for each process");
  app.add_option("--process", arguments.process, "This one's line, counted from 0; 0 by default")
      ->type_name("I")
      ->needs(hosts);
}

void add_subscriber_flags(App& app, SubscriberFlags& subscriber) {
  add_text(app, "--from", subscriber.from, "", "Where to begin; start by default")
      ->check(CLI::IsMember(Words{"start", "now"}));
  add_text(app, "--run", subscriber.run, "ID", "A run other than the latest");
  Option* published = app.add_flag("--published", subscriber.published,
                                   "The endpoint is of --publish, not --serve");
  add_text(app, "--topic", subscriber.topic, "TOPIC", "The publisher's topic")->needs(published);
  add_text(app, "--server-key", subscriber.server_key, "FILE", "The server's public key");
  add_text(app, "--secret-key", subscriber.secret_key, "FILE", "This subscriber's key");
}

void add_flags(App& app, TailArguments& arguments) {
  add_text(app, "feed", arguments.address, "ENDPOINT|DIR|URL", "A server, a journal or a topic")
      ->required();
  add_print_flags(app, arguments.printing, {"text", "jsonl"});
  add_subscriber_flags(app, arguments.subscriber);
  add_bus_config(app, arguments.bus_config);
}

void add_flags(App& app, BridgeArguments& arguments) {
  add_text(app, "feed", arguments.address, "ENDPOINT|DIR", "A server or a journal")->required();
  add_text(app, "url", arguments.url, "URL", "kafka://, nats:// or mqtt://HOST:PORT/TOPIC")
      ->required();
  add_text(app, "--format", arguments.format, "", "What to send; frames by default")
      ->check(CLI::IsMember(Words{"frames", "json", "jsonl"}).description("{frames,json}"));
  add_text(app, "--snapshot-every", arguments.snapshot_every, "DURATION",
           "For readers of frames that join late; 1 minute by default, 0s for never");
  add_console_url(app, arguments.console_url);
  add_subscriber_flags(app, arguments.subscriber);
  add_bus_config(app, arguments.bus_config);
}

void add_flags(App& app, CheckArguments& arguments) {
  add_text(app, "query", arguments.query, "FILE", "The SQL to check")->required();
  add_dialect(app, arguments.dialect);
  add_text(app, "--against", arguments.against, "DIR",
           "Say what the run in this journal would keep if changed to it");
}

void add_flags(App& app, WhyNotArguments& arguments) {
  add_text(app, "source", arguments.source, "DIR|FILE", "A journal with a recording, or a query")
      ->required();
  add_text(app, "view", arguments.view, "VIEW", "Where the row is missing")->required();
  add_text(app, "condition", arguments.condition, "CONDITION",
           "What it would have been, such as \"meter = 7\"")
      ->required();
  add_text(app, "--run", arguments.run, "ID", "One run of several; the start of its id will do");
  add_print_flags(app, arguments.printing, {"text", "jsonl"});
  app.get_option("--all")->description("Give every row, and not only the nearest misses");
  start_group(app, "For a query");
  add_dialect(app, arguments.dialect);
  add_input_flags(app, arguments.inputs);
  add_reading_flags(app, arguments.inputs);
  app.remove_option(app.get_option("--group"));
  add_bus_config(app, arguments.inputs.bus_config);
}

void add_flags(App& app, DescribeArguments& arguments) {
  add_text(app, "file", arguments.path, "FILE", "A file, or - for standard input")->required();
  add_text(app, "--table", arguments.table, "NAME", "The table's name; the file's by default");
  add_file_flags(app, arguments.files);
}

void add_flags(App& app, ServeArguments& arguments) {
  add_text(app, "journal", arguments.directory, "DIR", "The journal")->required();
  add_text(app, "endpoint", arguments.endpoint, "ENDPOINT", "Such as tcp://127.0.0.1:5555")
      ->required();
  add_server_flags(app, arguments.server);
}

void add_flags(App& app, CollectArguments& arguments) {
  OutletFlags& outlets = arguments.outlets;
  add_text(app, "journal", outlets.journal.directory, "DIR", "The journal")->required();
  add_text(app, "endpoint", arguments.endpoint, "ENDPOINT", "The job's headwater.collector")
      ->required();
  add_metrics(app, arguments.metrics);
  start_group(app, "The feed");
  add_text(app, "--serve", outlets.serve, "ENDPOINT", "Serve subscribers, each at its pace");
  add_publish_flags(app, outlets.publish);
  add_journal_flags(app, outlets.journal);
  add_server_flags(app, outlets.server);
  app.get_option("--allowed-keys")->description("Public keys of jobs and subscribers");
}

void add_flags(App& app, ConsoleArguments& arguments) {
  add_text(app, "journal", arguments.directory, "DIR", "The journal")->required();
  add_text(app, "--listen", arguments.listen, "HOST:PORT", "127.0.0.1:7878 by default");
  add_text(app, "--token-file", arguments.token_file, "FILE",
           "Has the password, which is needed beyond this host");
  add_repeated(app, "--allow-host", arguments.host_names, "NAME",
               "A name by which browsers reach it, besides localhost");
  app.add_option("--memory-limit", arguments.memory_limit, "For each question; 1GiB by default")
      ->type_name("SIZE")
      ->transform(CLI::AsSizeValue(true).description(""));
  add_text(app, "--time-limit", arguments.time_limit, "DURATION",
           "For each question; 10 minutes by default");
}

void add_flags(App& app, KeygenArguments& arguments) {
  add_text(app, "name", arguments.name, "NAME", "Writes NAME.key and NAME.pub")->required();
}

// The subcommand runs when the whole command line has been parsed.
template <class Arguments>
void add_command(App& app, int& status, const char* name, int (*command)(const Arguments&),
                 const char* help) {
  const auto arguments = std::make_shared<Arguments>();
  App* subcommand = app.add_subcommand(name, help);
  add_flags(*subcommand, *arguments);
  subcommand->callback([&status, command, arguments] { status = command(*arguments); });
}

void parse(App& app, int argc, char** argv) {
  for (const std::string_view argument : std::span(argv, argc).subspan(1)) {
    // A result's message, as `why` takes it, may have a link, and any text in its row.
    if (!argument.starts_with('{')) refuse_credentials_in(argument);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return static_cast<void>(app.exit(error));
    if (app.get_subcommands().empty()) refuse("{} is not a subcommand\n\n{}", argv[1], app.help());
    refuse("{}\nRun with --help to see the usage.", error.what());
  }
  if (app.get_subcommands().empty()) refuse("a subcommand is needed\n\n{}", app.help());
}

void set_up(App& app) {
  app.get_formatter()->column_width(36);
  app.require_subcommand(0, 1);
  const std::uint32_t version = headwater_version();
  app.set_version_flag("--version", fmt::format("{} {}.{}.{}", app.get_name(), version / 1'000'000,
                                                version / 1000 % 1000, version % 1000));
}

}  // namespace

int dispatch(int argc, char** argv) {
  App app("Runs stream queries, and tells you which input rows caused each result.", "headwater");
  set_up(app);
  int status = 0;
  add_command(app, status, "run", run, "Run a query on files, pipes or buses");
  add_command(app, status, "check", check, "Check a query and print its plan");
  add_command(app, status, "describe", describe, "Print a CREATE TABLE for a file");
  add_command(app, status, "tail", tail, "Print a feed from its start to its end");
  add_investigations(app, status);
  add_command(app, status, "why-not", why_not, "Explain why a view has no such row");
  add_command(app, status, "console", console, "Serve a page that follows and searches a journal");
  app.add_subcommand(kQuestionCommand)->group("")->callback([&] { status = answer_question(); });
  add_command(app, status, "serve", serve, "Serve a journal to subscribers");
  add_command(app, status, "bridge", bridge, "Copy a feed to a bus");
  add_command(app, status, "collect", collect, "Write the journal of a Flink job");
  add_command(app, status, "keygen", keygen, "Make a key pair for a server or a subscriber");
  parse(app, argc, argv);
  return status;
}

int dispatch_cluster(int argc, char** argv, int (*run)(const ClusterArguments&)) {
  App app("Runs a stream query on many threads and machines.", "headwater-cluster");
  set_up(app);
  int status = 0;
  add_command(app, status, "run", run, "Run a query; give every process the same arguments");
  parse(app, argc, argv);
  return status;
}

}  // namespace hw::cli
