#include "client/searches/repro/Tools.h"

#include "client/searches/Reduce.h"
#include "support/Findings.h"
#include "support/process/Process.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <fstream>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static bool isProgram(const fs::path &Path) {
  return access(Path.c_str(), X_OK) == 0;
}

static bool isScript(const fs::path &Path) {
  std::ifstream File(Path);
  return File.get() == '#' && File.get() == '!';
}

/// Anybody may have stored the path, so it counts only if it is the system's or
/// leads to a program of the user's PATH.
static bool isInstalled(const std::string &Stored) {
  std::error_code Ignored;
  fs::path Real = fs::canonical(Stored, Ignored);
  if (startsWithAny(Real.string(), {"/usr/bin/", "/usr/lib/llvm-"}))
    return true;
  std::string Find = "command -v -- " + shellQuote(fs::path(Stored).filename());
  if (Real.filename() == "rustc")
    Find = R"sh(echo "$(rustc --print sysroot)/bin/rustc")sh";
  return fs::equivalent(runToEnd(Find).Log, Real, Ignored);
}

static absl::StatusOr<std::string> findFolder(ReproContext &Context,
                                              const ReproTask &Task,
                                              Connection &Service,
                                              const char *Option) {
  const std::string Llvm = Context.request().llvm();
  if (!isOwnCompiler(Llvm) && !Task.Tools.empty())
    return fs::absolute(Task.Tools);
  if (!isOwnCompiler(Llvm)) {
    ASSIGN_OR_RETURN(v1::Toolchain Listed, Service.findToolchain(Llvm));
    return Listed.bin_dir();
  }
  if (Task.Tools.empty() && !isInstalled(Llvm))
    return absl::InvalidArgumentError(
        fmt::format("the finding is from the compiler {}, and repro runs only "
                    "what you name; "
                    "add {} with the path of your copy",
                    oneLine(Llvm), Option));
  ASSIGN_OR_RETURN(
      v1::Toolchain Own,
      Service.addOwnCompiler(Task.Tools.empty() ? Llvm : Task.Tools));
  Context.Safe.Request.set_llvm(Own.name());
  return Own.bin_dir();
}

/// The compiler's own comes first. Another writes IR in its own way, so the
/// nearer its version is, the better.
static std::vector<std::string> findReducers(const ReproContext &Context) {
  if (std::string Own = Context.Tools + "/llvm-reduce"; isProgram(Own))
    return {Own};
  constexpr int MaxDistance = 8;
  long Major = std::strtol(Context.Report.llvm_version().c_str(), nullptr, 10);
  std::string Names = fmt::format("llvm-reduce-{}", Major);
  for (int Distance = 1; Distance <= MaxDistance; ++Distance)
    Names += fmt::format(" llvm-reduce-{} llvm-reduce-{}", Major + Distance,
                         Major - Distance);
  std::string Found = runToEnd("for name in " + Names +
                               " llvm-reduce; do command -v $name; done")
                          .Log;
  std::vector<std::string> Programs;
  for (std::string_view Path : split(Found))
    Programs.push_back(fs::canonical(Path));
  return Programs;
}

absl::Status findTools(ReproContext &Context, const ReproTask &Task,
                       Connection &Service, const char *Option) {
  ASSIGN_OR_RETURN(Context.Tools, findFolder(Context, Task, Service, Option));
  std::vector<std::string> Needed{Context.compiler()};
  if (Context.compiler().empty())
    Needed = {"opt", Context.isInOpt() ? "opt" : "llc"};
  for (const std::string &Tool : Needed)
    if (!isProgram(fs::path(Context.Tools) / Tool))
      return absl::UnavailableError(fmt::format(
          "there is no {} in {}; install that of LLVM {}, or name "
          "its folder with {}",
          Tool, Context.Tools, Context.Report.llvm_version(), Option));
  if (Task.Reduces)
    Context.Reducers = findReducers(Context);
  return absl::OkStatus();
}

/// Returns what the compilers in the folder \p Tools read for any source:
/// rustc's library, flang's intrinsic modules, and a driver's configuration.
static std::vector<fs::path> filesOfCompilers(const fs::path &Tools) {
  std::vector<fs::path> Files{Tools / "../lib/rustlib",
                              Tools / "../include/flang"};
  for (const fs::directory_entry &Each : fs::directory_iterator(Tools))
    if (Each.path().extension() == ".cfg")
      Files.push_back(Each);
  return Files;
}

absl::StatusOr<Confinement> confineTools(const ReproContext &Context,
                                         const ReproTask &Task) {
  const std::string &Llvm = Context.request().llvm();
  if (isOwnCompiler(Llvm) && Context.compiler().empty() && isScript(Llvm))
    return absl::InvalidArgumentError(
        fmt::format("{} is a script, which cannot run in the sandbox; add "
                    "--no-sandbox if you trust the finding",
                    oneLine(Llvm)));
  std::vector<std::string> Programs = Context.Reducers;
  Programs.insert(Programs.end(), Context.request().plugins().begin(),
                  Context.request().plugins().end());
  // An option of flang or rustc that the user keeps may load one of these.
  Programs.insert(Programs.end(), Task.Allowed.Plugins.begin(),
                  Task.Allowed.Plugins.end());
  for (const char *Tool : {"opt", "llc", "llvm-extract", "llvm-objdump"})
    Programs.push_back(fs::path(Context.Tools) / Tool);
  if (!Context.compiler().empty())
    Programs.push_back(fs::path(Context.Tools) / Context.compiler());
  Programs.push_back(reduceTestProgram());
  try {
    Confinement Limits = confinementFor(Programs);
    std::ranges::copy(filesOfCompilers(Context.Tools),
                      std::back_inserter(Limits.Readable));
    return Limits;
  } catch (const std::system_error &Failure) {
    return absl::UnavailableError(
        fmt::format("cannot confine the stock tools ({}), which needs Linux "
                    "5.13 with Landlock; --no-sandbox runs them unconfined, "
                    "for a finding that you trust",
                    Failure.what()));
  }
}

} // namespace passblame
