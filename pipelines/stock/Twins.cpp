#include "pipelines/stock/Twins.h"

#include "pipelines/stock/Modules.h"
#include "pipelines/stock/compilers/OptAndLlc.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

namespace passblame {

bool Twins::isFile() const { return canPrintModule(Work); }

bool Twins::canBeMade() const {
  // A debugify pass in the pipeline would give both twins debug info.
  if (Input.IsMachineIR || contains(Input.Pipeline, "debugify"))
    return false;
  // The passes of llc and of a link start where no library can step in.
  bool CanPreload = !Work.Tools.llvmLibrary().empty() &&
                    (Work.Kind->PrintModule || Work.Kind->WritesDebugInfo);
  return !usesPreload() || CanPreload;
}

bool Twins::isInput(v1::Twin Twin) const {
  if (Twin == v1::TWIN_PLAIN)
    return !Input.HasDebugInfo;
  return Twin == v1::TWIN_AS_GIVEN ||
         debugInfoSource(Work.Request, Input.HasDebugInfo) ==
             v1::DEBUG_INFO_ORIGINAL;
}

/// Text may leave out its data layout, and the alignments that follow from it.
/// llc then takes the target's, which opt has to be told.
Words Twins::layoutOptions() const {
  Words Options = targetOptions(Work.Arguments);
  if (Work.Kind != &compiler::Llc)
    return Work.Kind == &compiler::Opt ? Options : Words();
  std::string Module = readFile(Work.module());
  if (isBitcode(Module) || contains(Module, "target datalayout"))
    return {};

  std::string Empty = Work.scratch() / "empty.ll", Output = Empty + ".mir";
  std::string_view Triple = before(after(Module, "target triple"), "\n");
  writeFile(Empty, Triple.empty() ? "" : "target triple" + std::string(Triple));
  Words Line{Work.Tools.find("llc"), "-stop-after=verify", "-o", Output, Empty};
  append(Line, Options);
  if (!Work.runHelper(Line).Succeeded)
    return {};
  std::string Printed = readFile(Output);
  return {"-data-layout=" +
          std::string(before(after(Printed, "target datalayout = \""), "\""))};
}

absl::StatusOr<std::string>
Twins::print(const std::string &From, const std::string &Name, Words Options) {
  if (From == Work.ModuleName)
    append(Options, layoutOptions());
  std::string To = Work.scratch() / Name;
  auto [Succeeded, Lines] = printModule(Work, From, To, Options);
  if (!Succeeded)
    return absl::UnknownError(Lines.empty() ? "" : Lines[0]);
  return To;
}

/// Calls \p Edit with what follows each "define ", and writes what it returns
/// before the rest of that.
static std::string editDefinitions(std::string_view Module, const auto &Edit) {
  constexpr std::string_view Mark = "\ndefine ";
  std::string Edited(before(Module, Mark));
  while (!(Module = after(Module, Mark)).empty()) {
    Edited.append(Mark).append(Edit(Module));
    Edited.append(before(Module, Mark));
  }
  return Edited;
}

/// Debugify skips a definition that the linker may replace. So while it runs,
/// those are external.
absl::StatusOr<std::string> Twins::debugify() {
  ASSIGN_OR_RETURN(std::string Plain, make(v1::TWIN_PLAIN));
  std::vector<std::string> Linkages;
  std::string Exposed = Work.scratch() / "exposed.ll";
  writeFile(
      Exposed, editDefinitions(readFile(Plain), [&](std::string_view &Rest) {
        Linkages.emplace_back();
        for (std::string_view Linkage : {"linkonce ", "linkonce_odr ", "weak ",
                                         "weak_odr ", "available_externally "})
          if (consume(Rest, Linkage))
            Linkages.back() = Linkage;
        return "";
      }));

  absl::StatusOr<std::string> Debug =
      print(Exposed, "debug.ll", {"-passes=debugify"});
  // It dies of values whose size is not known, such as scalable vectors.
  if (!Debug.ok()) {
    Debug = print(Exposed, "debug.ll",
                  {"-passes=debugify", "-debugify-level=locations"});
    Notes.emplace_back("opt cannot add debug info to this module's values, so "
                       "the run with debug info has only source locations");
  }
  RETURN_IF_ERROR(Debug.status());
  auto Next = Linkages.begin();
  writeFile(*Debug, editDefinitions(readFile(*Debug), [&](std::string_view &) {
    return Next == Linkages.end() ? "" : *Next++;
  }));
  return Debug;
}

absl::StatusOr<std::string> Twins::make(v1::Twin Twin) {
  if (isInput(Twin))
    Twin = v1::TWIN_AS_GIVEN;
  if (Made.contains(Twin))
    return Made.at(Twin);
  if (Twin == v1::TWIN_AS_GIVEN)
    return Made[Twin] = print(Work.ModuleName, "given.ll", {});
  if (Twin == v1::TWIN_PLAIN)
    return Made[Twin] = print(Work.ModuleName, "plain.ll", {"-strip-debug"});
  return Made[Twin] = debugify();
}

std::variant<Twins::Form, v1::Reason> Twins::find(v1::Twin Twin) {
  std::scoped_lock Lock(Mutex);
  if (Twin == v1::TWIN_AS_GIVEN || (isInput(Twin) && !PrintsBoth))
    return Form{Work.ModuleName};
  if (usesPreload())
    return Form{Work.ModuleName, Twin == v1::TWIN_PLAIN ? "plain" : "debugify"};
  absl::StatusOr<std::string> File = make(Twin);
  if (File.ok())
    return Form{*File};
  return makeReason(
      v1::REASON_NO_TWIN,
      {{"program", "opt"}, {"detail", std::string(File.status().message())}});
}

std::string Twins::text(v1::Twin Twin) {
  std::scoped_lock Lock(Mutex);
  if (!isFile() || (usesPreload() && !isInput(Twin)))
    return "";
  absl::StatusOr<std::string> File = make(Twin);
  return File.ok() ? readFile(*File) : "";
}

bool Twins::printBoth() {
  std::scoped_lock Lock(Mutex);
  return !usesPreload() && !std::exchange(PrintsBoth, true);
}

} // namespace passblame
