// Most of clang's options leave their mark on the module, as attributes and
// flags. These are the ones that it hands to LLVM directly.

#include "client/inputs/clang/Translate.h"

#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <regex>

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

  bool hasOneThatStarts(std::string_view Start) const {
    return std::ranges::any_of(Words, [&](const std::string &Word) {
      return Word.starts_with(Start);
    });
  }
  /// Whether \p Item is among the values of \p Name, which have commas between.
  bool lists(std::string_view Name, const std::string &Item) const {
    std::vector<std::string> Items = absl::StrSplit(join(all(Name), ","), ',');
    return std::ranges::count(Items, Item);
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
  return std::string(Lto == "thin"   ? "thinlto-pre-link"
                     : Lto == "full" ? "lto-pre-link"
                                     : "default") +
         "<O" + Level + ">";
}

static void addTuning(const Options &Given, PastedCommand &Command) {
  std::vector<std::string> &Out = Command.Arguments;
  bool IsAbove1 = Given.level() > '1';
  if (Given.has("-fno-unroll-loops") ||
      (!IsAbove1 && !Given.has("-funroll-loops")))
    Out.insert(Out.end(),
               {"-disable-loop-unrolling", "-interleave-loops=false"});
  if (Given.level() == '0')
    return;
  bool IsUsual = IsAbove1 && Given.level() != 'z';
  if (Given.has("-vectorize-loops") != IsUsual)
    Command.Tuning.set_loop_vectorize(!IsUsual);
  if (Given.has("-vectorize-slp") != IsUsual)
    Command.Tuning.set_slp_vectorizer(!IsUsual);
  if (Given.has("-no-integrated-as"))
    Command.Tuning.set_cg_profile(false);
  // These have the same effect in the opt of a reproducer.
  for (std::string Vectorizer : {"-vectorize-loops", "-vectorize-slp"})
    if (IsUsual && !Given.has(Vectorizer))
      Out.push_back(Vectorizer + "=false");
}

static bool optimizesArc(const Options &Given) {
  return Given.has("-fobjc-arc") && Given.level() != '0';
}

/// The passes that clang puts at the start of the pipeline.
static void addFirstPasses(const Options &Given,
                           std::vector<std::string> &Out) {
  std::string Tracking = Given.last("-fexperimental-assignment-tracking=");
  bool TracksAssignments =
      Tracking == "forced" ||
      (Tracking != "disabled" && Given.level() != '0' &&
       !Given.hasOneThatStarts("-flto=") && !Given.has("-flto") &&
       Given.last("-debugger-tuning=") != "lldb");
  std::string Passes =
      join({TracksAssignments ? "function(declare-to-assign)" : "",
            optimizesArc(Given) ? "function(objc-arc-expand)" : "",
            Given.last("-fprofile-instrument=") == "clang" ? "instrprof" : ""},
           ",");
  if (!Passes.empty())
    Out.push_back("-passes-ep-pipeline-start=" + Passes);
}

static void addProfiles(const Options &Given, std::vector<std::string> &Out) {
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
  if (Given.has("-fprofile-update=atomic"))
    Out.emplace_back("-instrprof-atomic-counter-update-all");
  if (Given.has("-fpseudo-probe-for-profiling"))
    Out.emplace_back("-pseudo-probe-for-profiling");
}

static void addSanitizers(const Options &Given, const std::string &Version,
                          std::vector<std::string> &Out) {
  bool HasThread = Given.lists("-fsanitize=", "thread");
  bool HasAddress = Given.lists("-fsanitize=", "address");
  if ((HasThread || HasAddress) && Version >= "22")
    Out.emplace_back("-passes-ep-optimizer-early=function(lower-allow-check)");
  if (HasThread)
    Out.emplace_back("-passes-ep-optimizer-last=tsan-module,function(tsan)");
  if (!HasAddress)
    return;
  Out.emplace_back("-passes-ep-optimizer-last=asan");
  Out.emplace_back(Given.has("-fsanitize-address-use-after-scope")
                       ? "-asan-use-after-scope=true"
                       : "-asan-use-after-scope=false");
  if (Given.lists("-fsanitize-recover=", "address"))
    Out.emplace_back("-asan-recover");
  if (Given.has("-fno-sanitize-address-use-odr-indicator"))
    Out.insert(Out.end(), {"-asan-use-odr-indicator=false",
                           "-asan-use-private-alias=false"});
  if (!Given.has("-fsanitize-address-globals-dead-stripping"))
    Out.emplace_back("-asan-globals-live-support=false");
  for (auto [Theirs, Ours] :
       {std::pair{"-fsanitize-address-use-after-return=",
                  "-asan-use-after-return="},
        {"-fsanitize-address-destructor=", "-asan-destructor-kind="}})
    if (std::string Value = Given.last(Theirs); !Value.empty())
      Out.push_back(Ours + Value);
}

/// The options that can change the code or the passes, and that neither opt nor
/// llc has, as a person would type them.
static std::vector<std::string> untranslated(const Options &Given) {
  std::vector<std::string> Found;
  for (std::string Name :
       {"memory", "kernel-memory", "hwaddress", "kernel-hwaddress",
        "kernel-address", "dataflow", "local-bounds", "kcfi", "numerical",
        "realtime", "type", "alloc-token"})
    if (Given.lists("-fsanitize=", Name))
      Found.push_back("-fsanitize=" + Name);
  for (auto [Start, Typed] :
       {std::pair{"-fsanitize-coverage-",
                  "-fsanitize-coverage or -fsanitize=fuzzer"},
        {"-fexperimental-sanitize-metadata=",
         "-fexperimental-sanitize-metadata"},
        {"-fsanitize-skip-hot-cutoff=", "-fsanitize-skip-hot-cutoff"},
        {"-fallow-runtime-check-skip-hot-cutoff=",
         "-fallow-runtime-check-skip-hot-cutoff"},
        {"-coverage-notes-file=", "--coverage"},
        {"-coverage-data-file=", "--coverage"},
        {"-fprofile-instrument=csllvm", "-fcs-profile-generate"},
        {"-fprofile-continuous", "-fprofile-continuous"},
        {"-fprofile-remapping-file=", "-fprofile-remapping-file"},
        {"-fmemory-profile", "-fmemory-profile"},
        {"-ffat-lto-objects", "-ffat-lto-objects"},
        {"-fembed-bitcode", "-fembed-bitcode"},
        {"-fdevirtualize-speculatively", "-fdevirtualize-speculatively"},
        {"-fms-hotpatch", "-fms-hotpatch"},
        {"-mlink-builtin-bitcode-postopt", "-mlink-builtin-bitcode-postopt"}})
    if (Given.hasOneThatStarts(Start) && !std::ranges::count(Found, Typed))
      Found.emplace_back(Typed);
  if (Given.has("-fpseudo-probe-for-profiling") &&
      !Given.last("-fprofile-sample-use=").empty())
    Found.emplace_back("-fpseudo-probe-for-profiling with a sample profile");
  return Found;
}

/// On other targets, passes do not keep this information valid.
static bool describesCallSites(const Options &Given,
                               const std::string &Version) {
  static const std::regex Always(
      R"((i.86|x86_64h?|aarch64|arm64e?c?|arm(eb)?(v.*)?|mips.*)-.*)");
  std::string Triple = Given.last("-triple");
  return Given.level() != '0' &&
         isOneOf(Given.last("-debug-info-kind="),
                 "constructor limited standalone unused-types") &&
         (std::regex_match(Triple, Always) ||
          (Triple.starts_with("riscv") && Version >= "20"));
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
        {"-fexperimental-loop-fusion", "-enable-loopfusion"},
        {"-funified-lto", "-unified-lto"},
        {"-enable-tlsdesc", "-enable-tlsdesc"},
        {"-fbasic-block-address-map", "-basic-block-address-map"},
        {"-funique-basic-block-section-names",
         "-unique-basic-block-section-names"},
        {"-fseparate-named-sections", "-separate-named-sections"},
        {"-fpartition-static-data-sections", "-partition-static-data-sections"},
        {"-fexperimental-call-graph-section", "-call-graph-section"},
        {"-fjmc", "-enable-jmc-instrument"},
        {"-fno-xray-function-index", "-xray-function-index=false"},
        {"-mignore-xcoff-visibility", "-ignore-xcoff-visibility"},
        {"-mabi=vec-extabi", "-vec-extabi"},
        {"-mxcoff-roptr", "-mxcoff-roptr"},
        {"--crel", "-crel"},
        {"-fdebug-info-for-profiling", "-debug-info-for-profiling"}})
    if (Given.has(Theirs))
      Out.emplace_back(Ours);
  // clang keeps the names for asan, which writes them into the program.
  if (Given.has("-discard-value-names") &&
      !Given.lists("-fsanitize=", "address"))
    Out.emplace_back("-discard-value-names");
  for (auto [Theirs, Ours] :
       {std::pair{"-target-abi", "-target-abi="},
        {"-mcmodel=", "-code-model="},
        {"-mlarge-data-threshold=", "-large-data-threshold="},
        {"-falign-loops=", "-align-loops="},
        {"-meabi", "-meabi="},
        {"-mtls-size=", "-tls-size="},
        {"-mthread-model", "-thread-model="},
        {"-fbinutils-version=", "-binutils-version="},
        {"-femit-dwarf-unwind=", "-emit-dwarf-unwind="},
        {"-debugger-tuning=", "-debugger-tune="},
        {"-fbasic-block-sections=", "-basic-block-sections="}})
    if (std::string Value = Given.last(Theirs); !Value.empty())
      Out.push_back(Ours + Value);

  if (std::string Kind = Given.last("-exception-model="); !Kind.empty())
    Out.push_back("-exception-model=" + (Kind == "seh" ? "wineh" : Kind));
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
  if (describesCallSites(Given, Version))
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
  addTuning(Given, Command);
  if (!IsBackend) {
    addFirstPasses(Given, Out);
    if (optimizesArc(Given) && Run.Version < "22")
      Out.emplace_back(
          "-passes-ep-pipeline-early-simplification=objc-arc-apelim");
    if (optimizesArc(Given))
      Out.emplace_back("-passes-ep-scalar-optimizer-late=objc-arc");
    addProfiles(Given, Out);
    addSanitizers(Given, Run.Version, Out);
  }
  for (const std::string &Option : untranslated(Given))
    Command.Origin.add_untranslated(Option);
  addTarget(Given, Command.CodegenLevel.has_value(), Run.Version, Out);
  if (Run.Action == "-emit-obj" || Run.Action == "-emit-llvm")
    Out.emplace_back(Run.Action == "-emit-obj" ? "-filetype=obj" : "-S");
  if (Run.Action == "-emit-llvm-bc" && Given.has("-fsplit-lto-unit"))
    Out.emplace_back("-thinlto-split-lto-unit");
  if (Run.Action == "-emit-llvm-bc" && !Given.last("-flto=").empty())
    Out.emplace_back(Given.last("-flto=") == "thin" ? "-thinlto-bc"
                                                    : "-module-summary");
  for (const std::string &Word : Given.all("-mllvm"))
    Out.push_back(Word);
  return Command;
}

} // namespace passblame
