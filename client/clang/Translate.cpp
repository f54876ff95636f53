// Most of clang's options leave their mark on the module, as attributes and
// flags. These are the ones that it hands to LLVM directly.

#include "client/clang/Translate.h"

#include "client/command/ShellLine.h"
#include "proto/text/Strings.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <map>

namespace passblame {
namespace {

class Options {
public:
  explicit Options(const Compilation &Run) : Words(Run.Words) {}

  bool has(std::string_view Flag) const {
    return std::ranges::count(Words, Flag);
  }
  /// The rest of the word if \p Name ends in `=`, and else the next word.
  std::vector<std::string> all(std::string_view Name) const {
    std::vector<std::string> Values;
    for (size_t I = 1; I < Words.size(); ++I)
      if (Name.ends_with('=') ? Words[I].starts_with(Name)
                              : Words[I - 1] == Name)
        Values.push_back(
            Words[I].substr(Name.ends_with('=') ? Name.size() : 0));
    return Values;
  }
  std::string last(std::string_view Name) const {
    std::vector<std::string> Values = all(Name);
    return Values.empty() ? "" : Values.back();
  }

  /// One of 0, 1, 2, 3, s and z.
  char level() const {
    char Level = '0';
    for (size_t I = 1; I < Words.size(); ++I)
      if (isOneOf(Words[I], "-O -Og"))
        Level = '1';
      else if (isOneOf(Words[I], "-Ofast -O4"))
        Level = '3';
      else if (isOneOf(Words[I], "-O0 -O1 -O2 -O3 -Os -Oz"))
        Level = Words[I][2];
    return Level;
  }

  /// The driver puts it last, but a crash script or a person need not.
  std::string input() const {
    auto Language = std::ranges::find(Words, "-x");
    if (Words.end() - Language > 2 && !Language[2].starts_with('-'))
      return Language[2];
    return Words.back().starts_with('-') ? last("-main-file-name")
                                         : Words.back();
  }

private:
  const std::vector<std::string> &Words;
};

} // namespace

static std::string pipelineOf(const Options &Given, bool IsBackend) {
  char Level = Given.level();
  if (IsBackend)
    return std::string("thinlto<O") + (std::isdigit(Level) ? Level : '2') + ">";
  if (Given.has("-disable-llvm-passes") || Given.has("-disable-llvm-optzns"))
    return "";
  std::string Lto = Given.has("-flto") ? "full" : Given.last("-flto=");
  bool TracksAssignments =
      !Given.last("-debug-info-kind=").empty() && Level != '0' &&
      Lto != "thin" && Given.last("-debugger-tuning=") != "lldb" &&
      Given.last("-fexperimental-assignment-tracking=") != "disabled";
  return join(
      {TracksAssignments ? "function(declare-to-assign)" : "",
       Given.last("-fprofile-instrument=") == "clang" ? "instrprof" : "",
       std::string(Lto == "thin"   ? "thinlto-pre-link"
                   : Lto == "full" ? "lto-pre-link"
                                   : "default") +
           "<O" + Level + ">"},
      ",");
}

static void addTuning(const Options &Given, bool IsBackend,
                      std::vector<std::string> &Out) {
  bool IsAbove1 = Given.level() > '1';
  if (Given.has("-fno-unroll-loops") ||
      (!IsAbove1 && !Given.has("-funroll-loops")))
    Out.insert(Out.end(),
               {"-disable-loop-unrolling", "-interleave-loops=false"});
  for (std::string Vectorizer : {"-vectorize-loops", "-vectorize-slp"})
    if (IsAbove1 && !Given.has(Vectorizer))
      Out.push_back(Vectorizer + "=false");
  if (IsBackend)
    return;

  for (auto [Name, Kind] : {std::pair{"-fprofile-sample-use=", "sample-use"},
                            {"-fprofile-instrument-use-path=", "instr-use"}})
    if (std::string File = Given.last(Name);
        !File.empty() && Given.last("-fprofile-instrument-use=") != "clang")
      Out.insert(Out.end(), {std::string("-pgo-kind=pgo-") + Kind + "-pipeline",
                             "-profile-file=" + File});
  if (Given.last("-fprofile-instrument=") == "llvm") {
    std::string File = Given.last("-fprofile-instrument-path=");
    Out.insert(Out.end(), {"-pgo-kind=pgo-instr-gen-pipeline",
                           "-profile-file=" +
                               (File.empty() ? "default_%m.profraw" : File)});
  }

  std::string Sanitizers = join(Given.all("-fsanitize="), ",");
  for (absl::string_view Name : absl::StrSplit(Sanitizers, ','))
    if (Name == "address")
      Out.insert(Out.end(), {"-passes-ep-optimizer-last=asan",
                             Given.has("-fsanitize-address-use-after-scope")
                                 ? "-asan-use-after-scope=true"
                                 : "-asan-use-after-scope=false"});
    else if (Name == "thread")
      Out.emplace_back("-passes-ep-optimizer-last=tsan-module,function(tsan)");
}

static void addTarget(const Options &Given, bool Codegen,
                      const std::string &Version,
                      std::vector<std::string> &Out) {
  for (auto [Theirs, Ours] :
       {std::pair{"-ffunction-sections", "-function-sections"},
        {"-fdata-sections", "-data-sections"},
        {"-fno-unique-section-names", "-unique-section-names=false"},
        {"-faddrsig", "-addrsig"},
        {"-femulated-tls", "-emulated-tls"},
        {"-fno-zero-initialized-in-bss", "-nozero-initialized-in-bss"},
        {"-fno-use-init-array", "-use-ctors"},
        {"-mrelax-all", "-mc-relax-all"},
        {"-mrelax-relocations=no", "-x86-relax-relocations=false"},
        {"-fsplit-machine-functions", "-split-machine-functions"},
        {"-fstack-size-section", "-stack-size-section"},
        {"-fforce-dwarf-frame", "-force-dwarf-frame-section"},
        {"-fmerge-functions", "-enable-merge-functions"},
        {"-floop-interchange", "-enable-loopinterchange"},
        {"-fdebug-info-for-profiling", "-debug-info-for-profiling"},
        {"-discard-value-names", "-discard-value-names"}})
    if (Given.has(Theirs))
      Out.emplace_back(Ours);
  for (auto [Theirs, Ours] :
       {std::pair{"-target-abi", "-target-abi="},
        {"-mcmodel=", "-code-model="},
        {"-mlarge-data-threshold=", "-large-data-threshold="},
        {"-falign-loops=", "-align-loops="},
        {"-meabi", "-meabi="},
        {"-exception-model=", "-exception-model="},
        {"-debugger-tuning=", "-debugger-tune="},
        {"-fbasic-block-sections=", "-basic-block-sections="}})
    if (std::string Value = Given.last(Theirs); !Value.empty())
      Out.push_back(Ours + Value);

  std::string Model = Given.last("-mrelocation-model");
  Out.push_back("-relocation-model=" + (Model.empty() ? "pic" : Model));
  if (std::string Abi = Given.last("-mfloat-abi"); !Abi.empty())
    Out.emplace_back(Abi == "hard" ? "-float-abi=hard" : "-float-abi=soft");
  if (Given.last("-ffp-contract=") == "fast")
    Out.emplace_back("-fp-contract=fast");
  if (std::string Library = Given.last("-fveclib="); !Library.empty())
    Out.push_back("-vector-library=" + (Library == "SLEEF"     ? "sleefgnuabi"
                                        : Library != "libmvec" ? Library
                                        : Version < "21"       ? "LIBMVEC-X86"
                                                               : "LIBMVEC"));
  if (!Codegen)
    return;
  if (!Given.last("-debug-info-kind=").empty() && Given.level() != '0')
    Out.emplace_back("-emit-call-site-info");
  if (std::string Cpu = Given.last("-target-cpu"); !Cpu.empty())
    Out.push_back("-mcpu=" + Cpu);
  // Each function has its features, which -mattr would override. But some
  // targets also need them for the module as a whole.
  if (std::string Features = join(Given.all("-target-feature"), ",");
      !Features.empty() && Given.last("-triple").find("86") > 3)
    Out.push_back("-mattr=" + Features);
}

PastedCommand translate(const Compilation &Run) {
  Options Given(Run);
  PastedCommand Command{.Input = Given.input(),
                        .Plugins = Given.all("-fpass-plugin="),
                        .ThinIndex = Given.last("-fthinlto-index=")};
  bool IsBackend = !Command.ThinIndex.empty();
  unsigned Level = std::isdigit(Given.level()) ? Given.level() - '0' : 2;
  std::vector<std::string> &Out = Command.Arguments;
  Out = {"-passes=" + pipelineOf(Given, IsBackend),
         "-codegen-opt-level=" + std::to_string(Level)};
  if (!Run.Action.starts_with("-emit-llvm"))
    Command.CodegenLevel = Level;
  addTuning(Given, IsBackend, Out);
  addTarget(Given, Command.CodegenLevel.has_value(), Run.Version, Out);
  if (Run.Action == "-emit-obj" || Run.Action == "-emit-llvm")
    Out.emplace_back(Run.Action == "-emit-obj" ? "-filetype=obj" : "-S");
  if (Run.Action == "-emit-llvm-bc" && !Given.last("-flto=").empty())
    Out.emplace_back(Given.last("-flto=") == "thin" ? "-thinlto-bc"
                                                    : "-module-summary");
  for (const std::string &Word : Given.all("-mllvm"))
    Out.push_back(Word);
  return Command;
}

} // namespace passblame
