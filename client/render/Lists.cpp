#include "client/render/Lists.h"

#include "client/render/Report.h"
#include "support/text/EnumNames.h"

#include <fmt/format.h>

namespace passblame {

static std::string origin(const v1::Job &Job, const Style &Ink) {
  return Ink.faint(fmt::format("job {}, {}, LLVM {}: {}", Job.id(),
                               when(Job.created_at()), Job.request().llvm(),
                               commandLine(Job.request()))) +
         "\n";
}

static std::string withError(const v1::Report &Report, const Style &Ink) {
  std::string Text = render(Report, Ink);
  if (Report.error().empty())
    return Text;
  return Ink.bold(spell(Report.verdict()) + ": ") + Ink.plain(Report.error()) +
         "\n" + Text;
}

std::string render(const v1::Job &Job, const Style &Ink) {
  return origin(Job, Ink) + (Job.has_report()
                                 ? withError(Job.report(), Ink)
                                 : Ink.plain(describeProgress(Job)) + "\n");
}

std::string render(const v1::Sighting &Seen, const Style &Ink) {
  return render(Seen.finding(), Seen.job().report(), Ink, /*IsBrief=*/false) +
         "\n" + origin(Seen.job(), Ink) + nextStep(Seen.finding(), Ink);
}

std::string page(const Style::Table &Rows, const char *Noun,
                 const std::string &Next, const Style &Ink) {
  if (Rows.size() == 1)
    return fmt::format("No {} to list.\n", Noun);
  return Ink.table(Rows) +
         (Next.empty()
              ? ""
              : Ink.faint(fmt::format("More {}: --page {}", Noun, Next)) +
                    "\n");
}

std::string render(const v1::JobList &List, const Style &Ink) {
  Style::Table Rows{{"ID", "SUBMITTED", "STATE", "LLVM", "COMMAND"}};
  for (const v1::Job &Job : List.jobs())
    Rows.push_back({Job.id(), when(Job.created_at()), outcome(Job),
                    Job.request().llvm(),
                    shortened(commandLine(Job.request()), 160)});
  return page(Rows, "jobs", List.next_page_token(), Ink);
}

std::string render(const v1::FindingList &List, const Style &Ink) {
  Style::Table Rows{
      {"ID", "FIRST SEEN", "KIND", "PASS", "LLVM", "FUNCTION", "MODULE"}};
  for (const v1::Sighting &Seen : List.findings())
    Rows.push_back({Seen.finding().id(), when(Seen.job().created_at()),
                    spell(Seen.finding().kind()), passName(Seen.finding()),
                    Seen.job().request().llvm(),
                    shortened(functionName(Seen.finding()), 40),
                    Seen.job().request().module().name()});
  return page(Rows, "findings", List.next_page_token(), Ink);
}

std::string render(const v1::ToolchainList &List, const Style &Ink) {
  if (List.toolchains().empty())
    return "There are no workers; in passblame's source, ./bootstrap build "
           "makes one.\n";
  std::string Text;
  for (const v1::Toolchain &Each : List.toolchains()) {
    Text += Ink.bold(Each.name()) + (Each.is_default() ? " (default)" : "");
    if (!Each.error().empty()) {
      Text += ": " + Ink.red(Each.error()) + "\n";
      continue;
    }
    Text += Ink.plain(fmt::format(": LLVM {}{}, tools in {}\n", Each.version(),
                                  Each.assertions() ? " with assertions" : "",
                                  Each.bin_dir()));
    std::string Line = " ";
    for (const std::string &Target : Each.targets()) {
      if (Line.size() + Target.size() >= 80)
        Text += Ink.faint(std::exchange(Line, " ")) + "\n";
      Line += " " + Target;
    }
    Text += Ink.faint(Line) + "\n";
  }
  return Text;
}

std::string render(const v1::Comparison &Compared, const Style &Ink) {
  Style::Table Rows{{""}, {"verdict"}};
  for (const v1::Report &Result : Compared.results()) {
    Rows[0].push_back("LLVM " + Result.llvm());
    Rows[1].push_back(spell(Result.verdict()));
  }
  Rows[0].emplace_back();
  for (const v1::Comparison::Row &Each : Compared.rows()) {
    Rows.push_back({Each.summary()});
    for (int Presence : Each.presence())
      Rows.back().push_back(spell(static_cast<v1::Presence>(Presence)));
    Rows.back().push_back(headline(Each.finding()));
  }

  std::string Text = Ink.table(Rows);
  for (const v1::Report &Result : Compared.results())
    Text += "\n" + Ink.faint("--- LLVM " + Result.llvm()) + "\n" +
            withError(Result, Ink);
  return Text;
}

std::string renderPasses(const v1::Report &Report, const Style &Ink) {
  std::string Text;
  Style::Table Rows;
  v1::Tool Stage = v1::TOOL_UNSPECIFIED;
  auto Flush = [&] { Text += Rows.empty() ? "" : Ink.table(Rows); };
  for (const v1::ListedPass &Pass : Report.passes()) {
    if (std::exchange(Stage, Pass.stage()) != Stage) {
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
