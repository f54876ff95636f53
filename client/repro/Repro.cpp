// passblame repro

#include "client/Commands.h"
#include "client/Files.h"
#include "client/repro/BugReport.h"
#include "client/repro/Isolate.h"
#include "client/repro/Script.h"
#include "proto/text/Phrases.h"
#include "proto/text/Signature.h"

#include <fmt/format.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static absl::Status checkFolder(const fs::path &Folder) {
  std::error_code Missing;
  if (fs::exists(fs::symlink_status(Folder, Missing)) &&
      !(fs::is_directory(Folder, Missing) && fs::is_empty(Folder, Missing)))
    return absl::InvalidArgumentError(
        Folder.string() + " exists and is not an empty folder; name another");
  return absl::OkStatus();
}

static absl::StatusOr<std::string>
findTools(Connection &To, const Setting &Given, const ReproOptions &Options) {
  std::string Folder = Options.Tools;
  ASSIGN_OR_RETURN(v1::ToolchainList All, To.listToolchains());
  for (const v1::Toolchain &Each : All.toolchains())
    if (Folder.empty() && Each.name() == Given.Request.llvm())
      Folder = Each.bin_dir();
  if (Folder.empty())
    return absl::InvalidArgumentError("the finding is from LLVM " +
                                      Given.Request.llvm() +
                                      ", which has no worker now");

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
  return Shop.replays(Found) ? std::optional(Found) : std::nullopt;
}

static absl::Status store(Connection &To, Case &Found, const Setting &Given) {
  Found.Shape.set_finding_id(Given.Finding.id());
  Found.Shape.set_commands(escapeIfBinary(
      Given.isVariance()
          ? join(comparison(Given, Found, Found.inputName(), "code"), "\n")
          : commands(Given, Found)));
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
    Shown.set_message(groupSymptom(Shop.Given.Finding));
  }
  return Shown;
}

static absl::Status writeFolder(Workshop &Shop, const Case &Found,
                                const ReproOptions &Options,
                                v1::ReproSummary &Summary) {
  fs::path Folder = Options.Folder;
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

  // A reduction takes long enough for the folder to have been filled meanwhile.
  RETURN_IF_ERROR(checkFolder(Folder));
  for (const auto &[Name, Content] : *All) {
    RETURN_IF_ERROR(writeContent(Folder / Name, Content));
    Summary.add_files(Name);
  }
  fs::permissions(Folder / "repro.sh",
                  fs::perms::owner_exec | fs::perms::group_exec |
                      fs::perms::others_exec,
                  fs::perm_options::add);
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
  RETURN_IF_ERROR(checkFolder(Options.Folder));
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(v1::Sighting Seen, lookUp(*To, Id));
  Setting Given(Seen);
  if (Options.Reduces && Given.Finding.kind() == v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError(
        "a miscompile cannot be reduced, as any test also fails on a program "
        "that reduction has broken; leave out --reduce");
  if (Given.Finding.losses())
    return absl::InvalidArgumentError(
        "the stock tools have no such check for a loss, so it has no "
        "reproducer; `passblame show " +
        Given.Finding.id() + "` prints what the pass did");
  ASSIGN_OR_RETURN(Given.Tools, findTools(*To, Given, Options));

  // Find out now, and not after the work, if there is nowhere to put it.
  std::error_code Failed;
  bool IsNew = fs::create_directories(Options.Folder, Failed);
  if (Failed)
    return absl::DataLossError("cannot make " + Options.Folder + ": " +
                               Failed.message());

  v1::ReproSummary Summary;
  Summary.set_folder(escapeIfBinary(Options.Folder));
  absl::Status Done = [&] {
    Workshop Shop(std::move(Given), *To);
    RETURN_IF_ERROR(Shop.prepare());
    ASSIGN_OR_RETURN(Case Found, obtain(Shop, *To, Options, Summary));
    *Summary.mutable_reproducer() = Found.Shape;
    return writeFolder(Shop, Found, Options, Summary);
  }();
  if (!Done.ok() && IsNew)
    fs::remove(Options.Folder, Failed);
  RETURN_IF_ERROR(Done);
  User.print(Summary, renderSummary);
  return wasInterrupted() ? ExitInterrupted : ExitClean;
}

} // namespace passblame
