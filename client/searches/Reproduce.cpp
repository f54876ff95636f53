// passblame repro

#include "client/Commands.h"
#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/searches/Reduce.h"
#include "client/searches/repro/BugReport.h"
#include "client/searches/repro/Isolate.h"
#include "pipelines/blame/Symptom.h"
#include "support/repro/Commands.h"
#include "support/text/Phrases.h"

#include <fmt/format.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static absl::StatusOr<std::string>
findTools(Connection &To, const Setting &Given, const ReproOptions &Options) {
  std::string Folder = Options.Tools;
  if (Folder.empty()) {
    ASSIGN_OR_RETURN(v1::Toolchain Own,
                     To.findToolchain(Given.request().llvm()));
    Folder = Own.bin_dir();
  }

  std::vector<std::string> Needed{"opt"};
  if (!Given.isInOpt())
    Needed.emplace_back("llc");
  if (Options.Reduces)
    Needed.emplace_back("llvm-reduce");
  for (const std::string &Tool : Needed)
    if (access((fs::path(Folder) / Tool).c_str(), X_OK) != 0)
      return absl::UnavailableError(
          fmt::format("there is no {} in {}; install that of LLVM {}, or name "
                      "its folder with --tools",
                      Tool, Folder, Given.Report.llvm_version()));
  return fs::absolute(Folder);
}

static absl::StatusOr<Confinement> confine(const Setting &Given) {
  std::vector<std::string> Programs(Given.request().plugins().begin(),
                                    Given.request().plugins().end());
  for (const char *Tool :
       {"opt", "llc", "llvm-reduce", "llvm-extract", "llvm-objdump"})
    Programs.push_back(fs::path(Given.Tools) / Tool);
  Programs.push_back(reduceTestProgram());
  try {
    return confinementFor(Programs);
  } catch (const std::system_error &Failure) {
    return absl::UnavailableError(fmt::format(
        "cannot confine the stock tools ({}), which takes Linux 5.13 with "
        "Landlock; --no-sandbox runs them unconfined, for a finding that you "
        "trust",
        Failure.what()));
  }
}

/// The finding may be anybody's, so what it needs, the user has to name.
static absl::Status checkConsent(const Setting &Given) {
  if (!Given.Safe.MissingPlugins.empty())
    return absl::InvalidArgumentError(fmt::format(
        "the finding needs the plugin {}, and repro loads only what "
        "you name; add --load-pass-plugin with the path of your copy",
        oneLine(Given.Safe.MissingPlugins[0])));
  if (std::optional<ToolOption> Option = Given.findUnsafe({Given.Whole}))
    return absl::InvalidArgumentError(fmt::format(
        "the finding has a pass that could run or write something, in {}; "
        "if you trust it, add --keep-option {}",
        shortened(Option->Words[0], 200), Option->Name));
  return absl::OkStatus();
}

/// Nothing that is stored is called a reproducer without a replay here.
static absl::StatusOr<std::optional<Case>> fetch(Workshop &Shop, Connection &To,
                                                 bool IsReduced) {
  v1::Reproducer Wanted;
  Wanted.set_finding_id(Shop.Given.Finding.id());
  Wanted.set_reduced(IsReduced);
  absl::StatusOr<v1::Reproducer> Stored = To.getReproducer(Wanted);
  if (absl::IsNotFound(Stored.status()))
    return std::nullopt;
  RETURN_IF_ERROR(Stored.status());
  ASSIGN_OR_RETURN(std::string Input, To.download(Stored->input()));
  Case Found{*Stored, std::move(Input)};
  if (Shop.Given.findUnsafe(Found) || !Shop.replays(Found))
    return std::nullopt;
  return Found;
}

static absl::Status store(Connection &To, Case &Found, const Setting &Given) {
  Found.Shape.set_finding_id(Given.Finding.id());
  RETURN_IF_ERROR(To.provide(*Found.Shape.mutable_input(), Found.Input));
  return To.putReproducer(Found.Shape).status();
}

static absl::StatusOr<Case> obtain(Workshop &Shop, Connection &To,
                                   const ReproOptions &Options,
                                   v1::ReproSummary &Summary) {
  if (!Options.NoCache) {
    ASSIGN_OR_RETURN(std::optional<Case> Stored,
                     fetch(Shop, To, Options.Reduces));
    Summary.set_cached(Stored.has_value());
    if (Stored)
      return *Stored;
  }
  ASSIGN_OR_RETURN(Case Whole, Shop.wholeCase());
  ASSIGN_OR_RETURN(Case Found, isolate(Shop, Whole));
  if (Options.Reduces) {
    ASSIGN_OR_RETURN(
        Found, reduce(Shop, Whole, Found, Options.BudgetSeconds, Summary));
  }
  // Half a reduction would keep the next person from getting a whole one.
  if (Found.Shape.reduced() == Options.Reduces)
    if (absl::Status Stored = store(To, Found, Shop.Given); !Stored.ok())
      Summary.add_notes("it could not be stored: " +
                        std::string(Stored.message()));
  return Found;
}

/// The finding as \p Found shows it. That has other passes than the request,
/// and after a reduction another module.
static absl::StatusOr<v1::Finding> findingOf(Workshop &Shop, const Case &Found,
                                             bool MayHaveShrunk) {
  v1::Finding Shown = Shop.Given.Finding;
  if (Shown.kind() == v1::FINDING_KIND_MISCOMPILE) {
    numberForCommand(Shown, v1::Request());
    if (Found.Shape.form() == v1::Reproducer::FORM_ALONE)
      Shown.clear_opt_bisect_limit();
    return Shown;
  }
  ASSIGN_OR_RETURN(std::optional<v1::Finding> Again,
                   Shop.findAgain(Found, /*InDetail=*/true));
  if (Again)
    return *Again;
  Shown.clear_opt_bisect_limit();
  if (MayHaveShrunk) {
    Shown.clear_function();
    Shown.clear_stack();
    Shown.clear_diff();
    Shown.clear_output_diff();
    Shown.set_message(Symptom(Shop.Given.Finding).Summary);
  }
  return Shown;
}

static absl::Status writeFolder(Workshop &Shop, const Case &Found,
                                const ReproOptions &Options,
                                v1::ReproSummary &Summary) {
  Setting Quoted = Shop.Given;
  ASSIGN_OR_RETURN(Quoted.Finding, findingOf(Shop, Found, Options.Reduces));
  std::optional<Workshop::Files> All = Shop.filesOf(Found);
  std::optional<std::string> Text =
      Found.extension() == ".bc"
          ? Shop.filter("opt -S -preserve-ll-uselistorder", Found)
          : Found.Input;
  if (!All || !Text)
    return absl::UnknownError("a stock tool failed: " + Shop.lastLog());
  (*All)["report.md"] = bugReport(Quoted, Found);
  (*All)[Found.isMachineIR() ? "test.mir" : "test.ll"] =
      litTest(Quoted, Found, *Text);

  RETURN_IF_ERROR(writeOutputFolder(Options.Folder, *All, "repro.sh"));
  for (const auto &[Name, Content] : *All)
    Summary.add_files(Name);
  Summary.set_description(
      fmt::format("{}. The reproducer {}, on {} of {}.",
                  headline(Quoted.Finding), describeForm(Shop.Given, Found),
                  count(std::ranges::count(*Text, '\n'), "line", "lines"),
                  Found.isMachineIR() ? "machine IR" : "IR"));
  return absl::OkStatus();
}

static std::string renderSummary(const v1::ReproSummary &Summary,
                                 const Style &Ink) {
  std::string Text = Ink.bold(Summary.description()) + "\n";
  for (const std::string &Name : Summary.files())
    Text +=
        "  " + Ink.plain((fs::path(Summary.folder()) / Name).string()) + "\n";
  for (const std::string &Note : Summary.notes())
    Text += Ink.faint("note: " + Note) + "\n";
  if (Summary.cached())
    Text += Ink.faint("note: taken from the store; --no-cache makes it again") +
            "\n";
  return Text + "Run: sh " +
         Ink.plain(shellQuote(fs::path(Summary.folder()) / "repro.sh")) + "\n";
}

/// A group stands for its smallest example.
static absl::StatusOr<v1::Sighting> lookUp(Connection &To,
                                           const std::string &Id) {
  absl::StatusOr<v1::Sighting> Seen = To.getFinding(Id);
  if (!absl::IsNotFound(Seen.status()))
    return Seen;
  absl::StatusOr<v1::Group> Group = To.getGroup(Id);
  if (absl::IsNotFound(Group.status()))
    return absl::NotFoundError(
        "no finding or group has the ID '" + Id +
        "'; `passblame findings` lists those stored here");
  RETURN_IF_ERROR(Group.status());
  // A group's own copy lacks the diffs.
  return To.getFinding(Group->example().finding().id());
}

Exit reproduce(Console &User, const std::string &Id,
               const ReproOptions &Options) {
  RETURN_IF_ERROR(checkOutputFolder(Options.Folder));
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(v1::Sighting Seen, lookUp(*To, Id));
  Setting Given(Seen, Options.Allowed);
  if (Options.Reduces && Given.Finding.kind() == v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError(
        "a miscompile cannot be reduced, as any test also fails on a program "
        "that reduction has broken; leave out --reduce");
  if (Given.Finding.losses())
    return absl::InvalidArgumentError(
        "the stock tools have no such check for a loss, so it has no "
        "reproducer; `passblame show " +
        Given.Finding.id() + "` prints what the pass did");
  RETURN_IF_ERROR(checkConsent(Given));
  ASSIGN_OR_RETURN(Given.Tools, findTools(*To, Given, Options));
  std::optional<Confinement> Limits;
  if (!User.Where.NoSandbox) {
    ASSIGN_OR_RETURN(Limits, confine(Given));
  }

  v1::ReproSummary Summary;
  Summary.set_folder(escapeIfBinary(Options.Folder));
  std::string LeftOut;
  if (!Given.Safe.LeftOut.empty()) {
    LeftOut = fmt::format("{} could run, load or write something, and is left "
                          "out; --keep-option NAME keeps an option",
                          shortened(join(Given.Safe.LeftOut), 400));
    Summary.add_notes(LeftOut);
  }
  Workshop Shop(std::move(Given), *To, std::move(Limits));
  RETURN_IF_ERROR(Shop.prepare());
  absl::StatusOr<Case> Found = obtain(Shop, *To, Options, Summary);
  if (!Found.ok())
    return absl::Status(
        Found.status().code(),
        join({std::string(Found.status().message()), LeftOut}, "\n"));
  *Summary.mutable_reproducer() = withCommands(Shop.Given, Found->Shape);
  RETURN_IF_ERROR(writeFolder(Shop, *Found, Options, Summary));
  User.print(Summary, renderSummary);
  return wasInterrupted() ? ExitInterrupted : ExitClean;
}

} // namespace passblame
