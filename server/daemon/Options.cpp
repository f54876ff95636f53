#include "server/daemon/Options.h"

#include "server/Manuals.h"
#include "server/OptionValues.h"
#include "server/Server.h"
#include "server/daemon/ConfigFile.h"
#include "support/Address.h"

#include <CLI/CLI.hpp>
#include <cstring>
#include <grp.h>
#include <optional>
#include <spdlog/spdlog.h>

namespace passblame {

static void addLimits(CLI::App &App, Limits &Max) {
  for (auto [Name, Value, Help] :
       {std::tuple{
            "--max-file-mib", &Max.FileMib,
            "Largest module, or total size of the other files of a request"},
        {"--max-output-mib", &Max.OutputMib,
         "Largest file that --output may write"},
        {"--max-pipeline-kib", &Max.PipelineKib,
         "Longest pipeline, together with the other options"},
        {"--max-nesting", &Max.Nesting, "Deepest nesting of a pipeline"},
        {"--max-timeout", &Max.TimeoutSeconds,
         "Largest --timeout of a request"},
        {"--max-memory-mib", &Max.MemoryMib,
         "Largest --memory-limit of a request"},
        {"--max-queue", &Max.Queue,
         "Most waiting jobs, not counting those of sweeps"},
        {"--max-calls", &Max.Calls, "Most gRPC calls at once"},
        {"--max-page", &Max.PageSize, "Most rows on a page of a list"},
        {"--max-stall", &Max.StallSeconds,
         "Seconds after which a stalled upload fails"},
        {"--max-idle", &Max.IdleSeconds,
         "Seconds after which an idle worker exits"}})
    App.add_option(Name, *Value, Help)
        ->check(CLI::Range(1, INT32_MAX).description(""))
        ->type_name("N")
        ->capture_default_str()
        ->group("Limits");
}

static absl::Status readTokens(const std::optional<std::string> &Path,
                               Access &Tokens) {
  constexpr const char *Variable = "PASSBLAMED_TOKENS";
  if (const char *Lines = std::getenv(Variable))
    RETURN_IF_ERROR(Tokens.add(Lines, Variable));
  if (!Path)
    return absl::OkStatus();
  std::ostringstream Text;
  std::ifstream File(*Path);
  // Someone may have typed a token in place of the file's name.
  if (!File)
    return absl::InvalidArgumentError(
        std::string("cannot read the file of --token-file: ") +
        std::strerror(errno));
  Text << File.rdbuf();
  return Tokens.add(Text.str(), *Path);
}

static std::string checkPagesUrl(const std::string &Url) {
  std::string Start;
  if (!RE2::FullMatch(Url, R"((https?://[a-z0-9.:_\[\]-]+(?:/[\w.~-]+)*)/?)",
                      &Start))
    throw CLI::ValidationError(
        "takes https://HOST[:PORT][/PATH], with the host in lower case");
  return Start;
}

static void addToolchain(const std::string &Value, Settings &Config) {
  std::string Name, Folder;
  if (!RE2::FullMatch(Value, RE2(R"((\w[\w.-]*)=(.+))", RE2::Latin1), &Name,
                      &Folder))
    throw CLI::ValidationError("--toolchain",
                               "takes NAME=DIR, as in trunk=/opt/llvm");
  if (!Config.Toolchains.emplace(Name, Folder).second)
    throw CLI::ValidationError("--toolchain", "names " + Name + " twice");
}

static gid_t findGroup(const std::string &Name) {
  const group *Found = getgrnam(Name.c_str());
  if (!Found)
    throw CLI::ValidationError("--socket-group", "there is no group " + Name);
  return Found->gr_gid;
}

static absl::Status checkExposure(const std::string &Address,
                                  const Settings &Config) {
  if (Address.starts_with("unix-abstract:") && Config.Tokens.isOpen())
    return absl::InvalidArgumentError(
        "every user can reach an abstract socket, so it needs tokens "
        "(--token-file), or else --insecure; or listen on unix:PATH");
  if (isLocal(Address) || (!Config.Tls.Key.empty() && !Config.Tokens.isOpen()))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      "'" + Address +
      "' is not a loopback HOST:PORT or a Unix socket, so it needs both TLS "
      "(--tls-cert, --tls-key) and tokens (--token-file), or else --insecure");
}

std::variant<DaemonOptions, int> readOptions(int Count, char **Arguments) {
  DaemonOptions Options{{.Listen = DefaultAddress}};
  Settings &Config = Options.Service;
  bool IsInsecure = false;
  std::string TokenFile;
  CLI::App App("Serves passblame over gRPC.", "passblamed");
  App.set_version_flag("--version",
                       [] { return describeVersion("passblamed"); });
  addGenerateOption(App);
  keepFootersAsTheyAre(App);
  CLI::Option *File =
      App.set_config("--config", "",
                     "A TOML file of these options, as NAME = VALUE")
          ->type_name("FILE");
  App.config_formatter(std::make_shared<ConfigFile>(*File));
  App.allow_config_extras(CLI::config_extras_mode::error);
  App.add_option("--listen", Config.Listen,
                 "Listen on HOST:PORT, or on unix:PATH")
      ->type_name("ADDRESS")
      ->capture_default_str();
  CLI::Option *Http =
      App.add_option("--http", Config.Http,
                     "Serve the pages and /metrics at HOST:PORT")
          ->type_name("ADDRESS");
  App.add_option("--http-url", Config.Pages,
                 "The public URL of the pages, used in links")
      ->type_name("URL")
      ->transform(checkPagesUrl)
      ->needs(Http);
  App.add_option("--db", Config.Database,
                 "The database (default: under $XDG_DATA_HOME)")
      ->type_name("FILE");
  App.add_option("-j,--jobs", Config.Slots,
                 "Number of parallel jobs (default: one per core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  CLI::Validator Exists = CLI::Validator(CLI::ExistingFile).description("");
  App.add_option("--drain", Options.DrainSeconds,
                 "Time for running jobs to finish after SIGTERM or SIGHUP")
      ->type_name("SECONDS")
      ->capture_default_str();
  App.add_option("--worker-dir", Config.WorkerFolders,
                 "An extra folder of passblame-worker-NAME programs")
      ->type_name("DIR")
      ->envname("PASSBLAME_WORKER_DIR");
  App.add_option_function<std::vector<std::string>>(
         "--toolchain",
         [&](const std::vector<std::string> &Values) {
           for (const std::string &Value : Values)
             addToolchain(Value, Config);
         },
         "Offer the programs of the LLVM in DIR, which needs no worker")
      ->type_name("NAME=DIR");
  App.add_option("--default-llvm", Config.DefaultLlvm,
                 "The toolchain for requests that name none (default: as "
                 "before on this database, at first 22)")
      ->type_name("NAME");

  App.option_defaults()->group("Security");
  CLI::Option *Certificate =
      App.add_option("--tls-cert", Config.Tls.Certificate,
                     "The certificate chain, in PEM")
          ->type_name("FILE")
          ->check(Exists);
  Certificate->needs(App.add_option("--tls-key", Config.Tls.Key,
                                    "The certificate's private key, in PEM")
                         ->type_name("FILE")
                         ->check(Exists)
                         ->needs(Certificate));
  App.add_option("--token-file", TokenFile,
                 "A file with lines of `read|submit|admin NAME TOKEN`; "
                 "$PASSBLAMED_TOKENS may hold such lines too")
      ->type_name("FILE");
  App.add_option("--allow-plugin", Config.AllowedPlugins,
                 "A pass plugin that requests may load")
      ->type_name("FILE")
      ->check(Exists);
  App.add_option_function<std::string>(
         "--socket-group",
         [&](const std::string &Name) {
           Options.SocketGroup = findGroup(Name);
         },
         "Let the members of this group connect to the Unix socket")
      ->type_name("GROUP");
  App.add_flag("--insecure", IsInsecure,
               "Accept other machines even without TLS or without tokens");
  App.add_flag(
      "--no-sandbox", Config.NoSandbox,
      "Turn the sandbox off, so that a request can do all that the daemon can");
  addLimits(App, Config.Max);
  App.footer("Example:\n  passblamed --listen unix:/run/passblame.sock --db "
             "results.db");
  try {
    checkOptionValues(App, {Arguments + 1, Arguments + Count});
    App.parse(Count, Arguments);
  } catch (const CLI::ParseError &Wrong) {
    return App.exit(Wrong) ? 2 : 0;
  }

  Config.Listen = grpcAddress(Config.Listen);
  absl::Status Valid = readTokens(
      App.count("--token-file") ? std::optional(TokenFile) : std::nullopt,
      Config.Tokens);
  if (!IsInsecure)
    Valid.Update(checkExposure(Config.Listen, Config));
  if (Options.SocketGroup && socketFile(Config.Listen).empty())
    Valid.Update(
        absl::InvalidArgumentError("--socket-group needs --listen unix:PATH"));
  if (Config.Listen.empty())
    Valid.Update(absl::InvalidArgumentError("--listen is empty"));
  if (!IsInsecure && !Config.Http.empty())
    Valid.Update(checkExposure(Config.Http, Config));
  if (Valid.ok())
    return Options;
  spdlog::error("{}", std::string(Valid.message()));
  return 2;
}

} // namespace passblame
