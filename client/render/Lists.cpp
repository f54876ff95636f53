#include "client/render/Lists.h"

#include "client/render/Report.h"
#include "support/Findings.h"
#include "support/text/EnumNames.h"

#include <filesystem>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

static std::string origin(const v1::Job &Job, const TextStyle &Style) {
  return Style.faint(fmt::format("job {}, {}, LLVM {}: {}", Job.id(),
                                 formatLocalTime(Job.created_at()),
                                 Job.request().llvm(),
                                 commandLine(Job.request()))) +
         "\n";
}

static std::string withError(const v1::Report &Report, const TextStyle &Style) {
  std::string Text = render(Report, Style);
  if (Report.error().empty())
    return Text;
  return Style.bold(spell(Report.verdict()) + ": ") +
         Style.plain(Report.error()) + "\n" + Text;
}

std::string render(const v1::Job &Job, const TextStyle &Style) {
  return origin(Job, Style) + (Job.has_report()
                                   ? withError(Job.report(), Style)
                                   : Style.plain(describeProgress(Job)) + "\n");
}

std::string render(const v1::Sighting &Seen, const TextStyle &Style) {
  return render(Seen.finding(), Seen.job().report(), Style, /*IsBrief=*/false) +
         "\n" + origin(Seen.job(), Style) + nextStep(Seen.finding(), Style);
}

std::string page(const TextStyle::Table &Rows, const char *Noun,
                 const std::string &Next, const TextStyle &Style) {
  if (Rows.size() == 1)
    return fmt::format("No {} to list.\n", Noun);
  std::string Text = Style.table(Rows);
  if (!Next.empty())
    Text += Style.faint(fmt::format("More {}: --page {}", Noun, Next)) + "\n";
  return Text;
}

std::string render(const v1::JobList &List, const TextStyle &Style) {
  TextStyle::Table Rows{{"ID", "SUBMITTED", "STATE", "LLVM", "COMMAND"}};
  for (const v1::Job &Job : List.jobs())
    Rows.push_back({Job.id(), formatLocalTime(Job.created_at()), outcome(Job),
                    Job.request().llvm(),
                    shortened(commandLine(Job.request()), 160)});
  return page(Rows, "jobs", List.next_page_token(), Style);
}

std::string render(const v1::FindingList &List, const TextStyle &Style) {
  TextStyle::Table Rows{
      {"ID", "FIRST SEEN", "KIND", "PASS", "LLVM", "FUNCTION", "MODULE"}};
  for (const v1::Sighting &Seen : List.findings())
    Rows.push_back({Seen.finding().id(),
                    formatLocalTime(Seen.job().created_at()),
                    spell(Seen.finding().kind()), passName(Seen.finding()),
                    Seen.job().request().llvm(),
                    shortened(functionName(Seen.finding()), 40),
                    Seen.job().request().module().name()});
  return page(Rows, "findings", List.next_page_token(), Style);
}

std::string render(const v1::ToolchainList &List, const TextStyle &Style) {
  if (List.toolchains().empty())
    return "There are no workers; in passblame's source, ./bootstrap build "
           "makes one.\n";
  std::string Text;
  for (const v1::Toolchain &Each : List.toolchains()) {
    Text += Style.bold(Each.name()) + (Each.is_default() ? " (default)" : "");
    if (!Each.error().empty()) {
      Text += ": " + Style.red(Each.error()) + "\n";
      continue;
    }
    Text += Style.plain(
        fmt::format(": LLVM {}{}, {} in {}\n", Each.version(),
                    Each.assertions() ? " with assertions" : "",
                    Each.engine() == v1::ENGINE_STOCK
                        ? fmt::format("stock engine with {}",
                                      fmt::join(Each.programs(), ", "))
                        : "tools",
                    Each.bin_dir()));
    std::string Line = " ";
    for (const std::string &Target : Each.targets()) {
      if (Line.size() + Target.size() >= 80)
        Text += Style.faint(std::exchange(Line, " ")) + "\n";
      Line += " " + Target;
    }
    Text += Style.faint(Line) + "\n";
  }
  return Text;
}

std::string render(const v1::Comparison &Compared, const TextStyle &Style) {
  TextStyle::Table Rows{{""}, {"verdict"}};
  for (const v1::Report &Result : Compared.results()) {
    Rows[0].push_back((isOwnCompiler(Result.llvm()) ? "" : "LLVM ") +
                      Result.llvm());
    Rows[1].push_back(spell(Result.verdict()));
  }
  Rows[0].emplace_back();
  for (const v1::Comparison::Row &Each : Compared.rows()) {
    Rows.push_back({Each.summary()});
    for (int Presence : Each.presence())
      Rows.back().push_back(spell(static_cast<v1::Presence>(Presence)));
    Rows.back().push_back(headline(Each.finding()));
  }

  std::string Text = Style.table(Rows);
  for (const v1::Report &Result : Compared.results())
    Text += "\n" + Style.faint("--- LLVM " + Result.llvm()) + "\n" +
            withError(Result, Style);
  return Text;
}

std::string render(const v1::ReproSummary &Summary, const TextStyle &Style) {
  std::filesystem::path Folder = Summary.folder();
  std::string Text = Style.bold(Summary.description()) + "\n";
  for (const std::string &Name : Summary.files())
    Text += "  " + Style.plain((Folder / Name).string()) + "\n";
  for (const std::string &Note : Summary.notes())
    Text += Style.note(Note);
  if (Summary.cached())
    Text += Style.note("this reproducer is cached; --no-cache makes it again");
  return Text + "Run: sh " + Style.plain(shellQuote(Folder / "repro.sh")) +
         "\n";
}

std::string render(const v1::Garbage &Removed, const TextStyle &) {
  return fmt::format(
      "{} {}, {}, {} and {}: {:.1f} MiB\nkept {} of groups that still fail\n",
      Removed.dry_run() ? "would remove" : "removed",
      count(Removed.sweeps(), "sweep", "sweeps"),
      count(Removed.jobs(), "job", "jobs"),
      count(Removed.findings(), "finding", "findings"),
      count(Removed.files(), "file", "files"),
      static_cast<double>(Removed.bytes()) / (1 << 20),
      count(Removed.examples_kept(), "old example", "old examples"));
}

std::string renderPasses(const v1::Report &Report, const TextStyle &Style) {
  std::string Text;
  TextStyle::Table Rows;
  v1::Tool Stage = v1::TOOL_UNSPECIFIED;
  auto Flush = [&] { Text += Rows.empty() ? "" : Style.table(Rows); };
  for (const v1::ListedPass &Pass : Report.passes()) {
    if (Pass.stage() != Stage) {
      Stage = Pass.stage();
      Flush();
      Rows = {{spell(Stage) + ":", ""}};
    }
    bool HasName = Stage == v1::TOOL_OPT || Pass.has_instance();
    std::string Name = std::string(size_t{2} * (Pass.depth() + 1), ' ') +
                       (HasName ? Pass.pass() : "-");
    if (Pass.instance() > 0)
      Name += "," + std::to_string(Pass.instance());
    // Parameters can be long, so they get a line without a label.
    Rows.push_back({Name, Stage == v1::TOOL_LLC ? Pass.pass_label() : ""});
  }
  Flush();
  return Text;
}

} // namespace passblame
