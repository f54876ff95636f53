#include "support/repro/Bundle.h"

#include "support/repro/BugReport.h"
#include "support/repro/Commands.h"
#include "support/repro/CompilerCommands.h"
#include "support/repro/Script.h"
#include "support/repro/Submitted.h"
#include "support/text/Phrases.h"

#include <fmt/format.h>

namespace passblame {

/// A stored path is never used, as anybody may have stored it.
static void findTools(ReproContext &Context, const BundleSource &From) {
  const std::string &Version = Context.Report.llvm_version();
  Context.Tools =
      From.FolderOf(Context.request().llvm(), Version)
          .value_or(fmt::format("/usr/lib/llvm-{}/bin",
                                std::strtoul(Version.c_str(), nullptr, 10)));
}

static const char *extensionOf(const ReproContext &Context,
                               const std::string &Start) {
  if (!Context.hasModule())
    return Context.compiler() == "rustc" ? ".rs" : ".f90";
  if (ReproCase{Context.Whole}.isMachineIR())
    return ".mir";
  return isBitcode(Start) ? ".bc" : ".ll";
}

/// Returns the files that the options name, or that a link reads.
static std::vector<BundleFile> sideFilesOf(const ReproContext &Context) {
  std::string Folder = Context.compiler() == "ld.lld" ? LinkFolder : "";
  std::vector<BundleFile> Files;
  Files.reserve(Context.SideFiles.size());
  for (const v1::File &File : Context.SideFiles)
    Files.push_back({.Name = Folder + File.name(), .Stored = File});
  return Files;
}

/// Adds the files of a ThinLTO backend, under the names that its index has.
/// Fails if one of those lies outside the folder.
static bool addBackendFiles(const v1::Request &Request, Bundle &Made) {
  std::vector<v1::File> Files = furtherFiles(Request);
  Files.push_back(Request.module());
  for (const v1::File &File : Files) {
    if (File.name() == Request.origin().output())
      continue;
    if (!isPlainPath(File.name()))
      return false;
    Made.Inputs.push_back({.Name = LinkFolder + File.name(), .Stored = File});
  }
  return true;
}

static std::string pasted(const Bundle &Made, const BundleNames &Names,
                          const std::string &Lines) {
  std::string Enter = Made.NeedsFolder ? Names.Enter + " || exit\n" : "";
  return fmt::format("(\n{}{})", Enter, Lines);
}

static void addTexts(const ReproContext &Context, ReproCase &Case,
                     const BundleNames &Names, Bundle &Made) {
  // Only `passblame repro` writes this file, and does not store it.
  Case.MakesPlain = Context.isVariance();
  Made.Tools = "LLVM " + Context.Report.llvm_version();
  Made.Command = pasted(Made, Names, pastedScript(Context, Case));
  Made.Script = script(Context, Case);

  // The report is about the finding as the reproducer shows it.
  ReproContext Quoted = Context;
  if (Case.Spec.has_shown())
    Quoted.Finding = Case.Spec.shown();
  Made.Report = bugReport(Quoted, Case, Case.Spec.versions());
  if (std::string Run = driverCommands(Quoted, Case); !Run.empty()) {
    Made.CommandThatRuns =
        pasted(Made, Names, setUpCommands(Context, Case, {"lli"}) + Run + "\n");
    if (const std::string &Driver = Quoted.Finding.counterexample().driver();
        !Driver.empty())
      Made.Inputs.push_back({Case.driverName(), Driver});
  }
  if (Made.IsTried && Context.compiler().empty() && Case.extension() != ".bc")
    Made.Test = {Case.testName(), litTest(Quoted, Case, ""), Case.Spec.input()};
}

static std::optional<Bundle> ofReproducer(const BundleSource &From,
                                          const v1::Reproducer &Stored,
                                          const BundleNames &Names) {
  bool IsOnKeptModule = !Stored.llvm_version().empty();
  ReproContext Context(IsOnKeptModule ? onKeptModule(From.Seen) : From.Seen);
  if (IsOnKeptModule)
    Context.Report.set_llvm_version(Stored.llvm_version());
  findTools(Context, From);

  Bundle Made{.Inputs = sideFilesOf(Context), .IsTried = true};
  Made.NeedsFolder = !Made.Inputs.empty();
  ReproCase Case{.Spec = Stored,
                 .Input = From.StartOf(Stored.input()),
                 .Prefix = Made.NeedsFolder ? "" : Names.Prefix};
  if (Context.findUnsafe(Case))
    return std::nullopt;
  if (Context.compiler() != "ld.lld")
    Made.Inputs.insert(Made.Inputs.begin(),
                       {.Name = Case.inputName(), .Stored = Stored.input()});
  addTexts(Context, Case, Names, Made);
  return Made;
}

static std::optional<Bundle> ofSubmitted(const BundleSource &From,
                                         const BundleNames &Names) {
  bool IsOnKeptModule = hasKeptModule(From.Seen.job());
  v1::Sighting Seen = IsOnKeptModule ? onKeptModule(From.Seen) : From.Seen;
  ReproContext Context(Seen);
  const v1::Request &Request = Context.request();
  if (!canBeShown(Context))
    return std::nullopt;
  findTools(Context, From);

  Bundle Made{.Inputs = sideFilesOf(Context)};
  bool IsBackend = !Request.thin_index().empty();
  if (IsBackend && !addBackendFiles(Request, Made))
    return std::nullopt;
  Made.NeedsFolder = !Made.Inputs.empty();
  std::string Prefix = Made.NeedsFolder ? "" : Names.Prefix;
  std::string Start = From.StartOf(Request.module());
  std::string Source = Prefix + "module" + extensionOf(Context, Start);
  if (!IsBackend && Context.compiler() != "ld.lld")
    Made.Inputs.insert(Made.Inputs.begin(),
                       {.Name = Source, .Stored = Request.module()});

  ReproCase Case = submittedCase(
      Seen, Context, Names.Module.empty() ? Source : Names.Module, Prefix);
  Case.Input = std::move(Start);
  if (Context.findUnsafe(Case) ||
      Context.findUnsafe({.Spec = Context.optimizerPasses()}))
    return std::nullopt;
  addTexts(Context, Case, Names, Made);
  return Made;
}

static std::optional<Bundle> ofRegression(const BundleSource &From,
                                          const BundleNames &Names) {
  ReproContext A = sideOf(From.Seen, /*IsA=*/true);
  ReproContext B = sideOf(From.Seen, /*IsA=*/false);
  Bundle Made{.IsTried = From.Stored.has_value()};
  for (ReproContext *Side : {&A, &B}) {
    if (!Side->hasModule() || Side->findUnsafe({Side->Whole}) ||
        !Side->request().thin_index().empty())
      return std::nullopt;
    findTools(*Side, From);
    for (const BundleFile &File : sideFilesOf(*Side))
      if (!std::ranges::count(Made.Inputs, File.Name, &BundleFile::Name))
        Made.Inputs.push_back(File);
  }
  Made.NeedsFolder = !Made.Inputs.empty();

  auto AddModule = [&](const v1::File &Module, const char *Stem) {
    std::string Name = (Made.NeedsFolder ? "" : Names.Prefix) + Stem +
                       extensionOf(A, From.StartOf(Module));
    Made.Inputs.push_back({.Name = Name, .Stored = Module});
    return Names.Module.empty() ? Name : shellQuote(Names.Module);
  };
  RegressionCase Case{A, B, From.Seen.finding()};
  if (From.Stored && From.Stored->has_shown())
    Case.Finding = From.Stored->shown();
  v1::File OfA = From.Stored ? From.Stored->input() : A.request().module();
  if (From.Stored || OfA.sha256() == B.request().module().sha256()) {
    Case.InputOfA = Case.InputOfB =
        AddModule(OfA, From.Stored ? "input" : "module");
  } else {
    Case.InputOfA = AddModule(OfA, "input-a");
    Case.InputOfB = AddModule(B.request().module(), "input-b");
  }
  Made.Tools = fmt::format("LLVM {} as A and LLVM {} as B",
                           A.Report.llvm_version(), B.Report.llvm_version());
  Made.Command = pasted(Made, Names, pastedRegressionScript(Case));
  Made.Script = regressionScript(Case);
  Made.Report = regressionReport(Case, From.StartOf(OfA));
  return Made;
}

std::optional<Bundle> makeBundle(const BundleSource &From,
                                 const BundleNames &Names) {
  if (isRegression(From.Seen.finding()))
    return ofRegression(From, Names);
  if (isFromEdit(From.Seen.finding()))
    return std::nullopt;
  if (From.Stored)
    if (std::optional<Bundle> Tried = ofReproducer(From, *From.Stored, Names))
      return Tried;
  return ofSubmitted(From, Names);
}

} // namespace passblame
