#include "client/inputs/Draft.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "support/text/ShellLine.h"

#include <absl/strings/str_split.h>
#include <set>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

Draft Draft::forTool(v1::Tool Tool, const std::string &Module,
                     const std::vector<std::string> &Arguments) {
  Draft New{.Module = Module};
  New.Request.set_tool(Tool);
  New.Request.mutable_arguments()->Assign(Arguments.begin(), Arguments.end());
  return New;
}

Draft Draft::unchecked(v1::Verdict Verdict, const std::string &Reason,
                       const std::string &CommandLine) {
  return {.Verdict = Verdict, .Reason = Reason, .CommandLine = CommandLine};
}

absl::StatusOr<std::string> Draft::read(const std::string &Name) const {
  if (auto Found = Captured.find(Name); Found != Captured.end())
    return Found->second;
  if (Name == "-" && isatty(STDIN_FILENO))
    return absl::InvalidArgumentError(
        "no input is named, and standard input is a terminal");
  return readContent(Name == "-" ? Name : (Folder / Name).string());
}

void Draft::retarget(const std::string &Triple) {
  auto &Arguments = *Request.mutable_arguments();
  for (auto Word = Arguments.begin(); Word != Arguments.end();) {
    std::string Name = Word->substr(0, Word->find('='));
    if (!isOneOf(Name, "-march --march -mtriple --mtriple"))
      ++Word;
    else if (Name == *Word && Word + 1 != Arguments.end())
      Word = Arguments.erase(Word, Word + 2);
    else
      Word = Arguments.erase(Word);
  }
  Request.add_arguments("-mtriple=" + Triple);
}

v1::Request Draft::complete(const v1::Request &Template) const {
  v1::Request Completed = Request;
  Completed.mutable_module()->set_name(Module == "-" ? "<stdin>"
                                                     : escapeIfBinary(Module));
  if (!Title.empty())
    Completed.mutable_module()->set_name(escapeIfBinary(Title));
  for (std::string &Argument : *Completed.mutable_arguments())
    Argument = escapeIfBinary(Argument);
  for (std::string &Plugin : *Completed.mutable_plugins())
    Plugin = escapeIfBinary(fs::absolute(Folder / Plugin));
  Completed.set_thin_index(escapeIfBinary(Request.thin_index()));
  // The template's plugins come after the draft's, and so do its arguments,
  // which only opt and llc take.
  Completed.MergeFrom(Template);
  if (!Request.compiler().empty())
    Completed.mutable_arguments()->DeleteSubrange(Request.arguments_size(),
                                                  Template.arguments_size());
  return Completed;
}

/// Returns the existing files, such as profiles, that arguments seem to name.
static std::vector<std::string> filesInArguments(const Draft &From) {
  // A link lists all its files, and at a place the compiler reads its own.
  if (From.Request.has_place() || From.Request.compiler() == "ld.lld")
    return {};
  std::set<std::string> Found;
  for (const std::string &Word : From.Request.arguments()) {
    // A path may be all of a word, its value, or a parameter in a pipeline.
    std::vector<std::string> Parts =
        absl::StrSplit(Word, absl::ByAnyChar("=,;<>()"));
    Parts.push_back(Word.substr(Word.find('=') + 1));
    for (const std::string &Part : Parts) {
      std::error_code Ignored;
      // A bare name, such as a pass's, is a file only by coincidence.
      bool LooksLikePath = Part.find_first_of("./") != std::string::npos ||
                           Word.find("file=") != std::string::npos;
      if (LooksLikePath && fs::is_regular_file(From.Folder / Part, Ignored))
        Found.insert(Part);
    }
  }
  return {Found.begin(), Found.end()};
}

static absl::Status uploadFile(const Draft &From, const std::string &Name,
                               v1::File &File, Connection &Service) {
  if (auto Known = From.Stored.find(Name); Known != From.Stored.end()) {
    File.set_sha256(Known->second.sha256());
    File.set_size(Known->second.size());
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(std::string Content, From.read(Name));
  return Service.upload(File, Content);
}

absl::Status Draft::uploadSideFiles(v1::Request &Completed,
                                    Connection &Service) const {
  for (const auto &Names : {filesInArguments(*this), SideFiles})
    for (const std::string &Name : Names) {
      v1::File &File = *Completed.add_side_files();
      File.set_name(escapeIfBinary(Name));
      RETURN_IF_ERROR(uploadFile(*this, Name, File, Service));
    }
  return absl::OkStatus();
}

absl::Status Uploader::upload(const Draft &From, v1::Request &Completed) {
  if (!From.Source) {
    v1::File &Module = *Completed.mutable_module();
    std::string Path = From.Folder / From.Module;
    if (Modules.contains(Path) && !From.Captured.contains(From.Module) &&
        !From.Stored.contains(From.Module)) {
      Module = Modules[Path];
    } else {
      RETURN_IF_ERROR(uploadFile(From, From.Module, Module, Service));
      Modules[Path] = Module;
    }
  }
  return From.uploadSideFiles(Completed, Service);
}

absl::StatusOr<v1::Request> Uploader::prepare(const Draft &From,
                                              const v1::Request &Template) {
  v1::Request Request = From.complete(Template);
  for (const std::string &Plugin : Request.plugins())
    RETURN_IF_ERROR(checkInput(Plugin));
  RETURN_IF_ERROR(upload(From, Request));
  return Request;
}

} // namespace passblame
