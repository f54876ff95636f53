#include "pipelines/blame/Diff.h"
#include "pipelines/stock/replays/Replays.h"
#include "pipelines/stock/text/Code.h"
#include "support/text/Strings.h"

namespace passblame {

static Surroundings dumpWith(Words Options, const Replayer &Replay,
                             const v1::Finding &Site, Watch How) {
  const unsigned Number = Site.execution();
  Surroundings Dumps;
  How.PrintOptions = std::move(Options);
  How.PrintOptions.emplace_back("-print-module-scope");
  How.StopAfter = std::min(How.StopAfter, Number);
  // A dump before a pass comes before the line that says that it starts.
  How.OnDump = [&](const Log &Seen, const Dump &Next) {
    if (Next.Title.starts_with(Site.pass_label() + " ") &&
        Seen.count() + (Next.IsBefore ? 1 : 0) == Number)
      (Next.IsBefore ? Dumps.Before : Dumps.After) = Next.Text;
  };
  Dumps.Run = Replay.compile(How);
  return Dumps;
}

Surroundings dumpAround(const Replayer &Replay, const v1::Finding &Site,
                        const Watch &How) {
  // Each dump takes time, so there should be few besides the two that count.
  std::string Name =
      Replay.Work.names().find(Site.stage(), Site.pass_label()).pass();
  Words Filter = onlyFunctions({Site.function()});
  if (!Name.empty()) {
    Words Options = Filter;
    append(Options, {"-print-before=" + Name, "-print-after=" + Name});
    Surroundings Dumps = dumpWith(Options, Replay, Site, How);
    if (!Dumps.Before.empty() || Dumps.Run->Seen.count() < Site.execution())
      return Dumps;
  }
  append(Filter, {"-print-before-all", "-print-after-all"});
  return dumpWith(Filter, Replay, Site, How);
}

std::string moduleFor(const Replayer &Replay, const v1::Finding &Site) {
  std::string Name = Site.pass();
  if (Site.stage() == v1::TOOL_LLC)
    Name = "pre-isel-intrinsic-lowering";
  std::string Module;
  Watch How{.PrintOptions = onlyFunctions({Site.function()}),
            .StopAfter = Site.execution() - 1};
  append(How.PrintOptions,
         {Name.empty() ? "-print-before-all" : "-print-before=" + Name,
          "-print-module-scope"});
  How.OnDump = [&](const Log &, const Dump &Next) { Module = Next.Text; };
  Replay.compile(How);
  return Module;
}

/// The dump of a machine pass has only its own function.
static std::map<std::string, std::string> functionsOf(const std::string &Dump) {
  std::map<std::string, std::string> Texts;
  for (const auto &[Name, Text] : splitFunctions(Dump))
    Texts[Name] = std::string(Text) + "\n}\n";
  for (auto &[Name, Machine] : readMachineCode(Dump))
    Texts[Name] = std::move(Machine.Text);
  return Texts;
}

std::string diffFunction(const Surroundings &Dumps,
                         const std::string &Function) {
  auto ListingOf = [&](const std::string &Dump) {
    v1::Listing Listing;
    Listing.set_text(escapeIfBinary(Function.empty()
                                        ? readIR(Dump)[""].Text
                                        : functionsOf(Dump)[Function]));
    return Listing;
  };
  if (Dumps.After.empty())
    return "";
  return diff(ListingOf(Dumps.Before), ListingOf(Dumps.After));
}

std::vector<std::string> changedFunctions(const Surroundings &Dumps) {
  // The numbers of attributes and metadata move when another function changes.
  CodeMap Before = readIR(Dumps.Before);
  std::vector<std::string> Changed;
  for (const auto &[Name, After] : readIR(Dumps.After))
    if (!Name.empty() && Before[Name].Hash != After.Hash)
      Changed.push_back(Name);
  return Changed;
}

} // namespace passblame
