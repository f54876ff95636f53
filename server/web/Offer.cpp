#include "server/web/Offer.h"

#include "server/web/Views.h"
#include "storage/Files.h"
#include "storage/Queries.h"
#include "storage/Reproducers.h"
#include "support/Findings.h"
#include "support/text/Views.h"

#include <fmt/format.h>

namespace passblame::web {

absl::StatusOr<Offer> Offer::of(const Site &From, const std::string &Id) {
  ASSIGN_OR_RETURN(v1::Sighting Seen, getFinding(From.Db, Id));
  // The job's other findings can stand in the way of this one.
  ASSIGN_OR_RETURN(*Seen.mutable_job(), getJob(From.Db, Seen.job().id()));
  Offer Made(From, std::move(Seen));
  for (bool IsReduced : {false, true})
    if (absl::StatusOr<v1::Reproducer> Found =
            getReproducer(From.Db, Made.Seen.finding(), IsReduced);
        Found.ok())
      Made.Stored = *std::move(Found);
  return Made;
}

std::optional<Bundle> Offer::bundle(bool HasPrefix) const {
  auto StartOf = [&](const v1::File &File) {
    std::string Start;
    readFile(From.Db, File.sha256(), [&](std::string_view Chunk) {
      Start = Chunk;
      return false;
    }).IgnoreError();
    return Start;
  };
  auto FolderOf =
      [&](const std::string &Toolchain,
          const std::string &Version) -> std::optional<std::string> {
    if (Toolchain.empty() || isOwnCompiler(Toolchain))
      return std::nullopt;
    absl::StatusOr<v1::Toolchain> Known =
        From.Toolchains.describe(Toolchain, /*IsQuick=*/true);
    if (!Known.ok() || before(Known->version(), ".") != before(Version, "."))
      return std::nullopt;
    return Known->bin_dir();
  };
  return makeBundle(
      {Seen, Stored, StartOf, FolderOf},
      {.Prefix = HasPrefix ? prefix() : "",
       .Enter = fmt::format("tar xzf {} && cd {}", archiveName(), folder())});
}

std::vector<BundleFile> Offer::singleFiles(const Bundle &Made) const {
  std::vector<BundleFile> Files;
  if (!Made.NeedsFolder) {
    Files = Made.Inputs;
    Files.push_back({prefix() + "repro.sh", Made.Script});
  }
  // It goes with the archive, which is what people attach.
  Files.push_back({prefix() + "report.md",
                   bundle(/*HasPrefix=*/false).value_or(Made).Report});
  return Files;
}

Value Offer::view() const {
  std::optional<Bundle> Made = bundle(/*HasPrefix=*/true);
  Value Model = reproduceView(Seen, Made);
  if (!Made)
    return Model;
  auto Link = [&](const std::string &Name, const std::string &Size) {
    return object({{"name", Name},
                   {"path", "findings/" + Seen.finding().id() + "/" + Name},
                   {"size", Size}});
  };
  std::vector<BundleFile> Files = singleFiles(*Made);
  Value Inputs, Others;
  for (const BundleFile &File : Files) {
    bool IsInput =
        std::ranges::count(Made->Inputs, File.Name, &BundleFile::Name);
    (IsInput ? Inputs : Others)
        .append(Link(File.Name,
                     describeSize(File.Text.size() + File.Stored.size())));
  }
  (Made->NeedsFolder ? Inputs : Others).append(Link(archiveName(), ""));
  Model.set("inputs", Inputs);
  Model.set("others", Others);
  Model.set("issue", Value(Files.back().Text));
  Model.set("script", Value(Made->Script));
  Model.set("is-reduced", Made->IsTried && Stored && Stored->reduced());
  return Model;
}

absl::StatusOr<Offer::Sender> Offer::open(const std::string &Name) const {
  Database &Db = From.Db;
  std::optional<Bundle> Made = bundle(/*HasPrefix=*/Name != archiveName());
  if (Made && Name == archiveName()) {
    std::vector<BundleFile> Files = Made->Inputs;
    Files.push_back({"repro.sh", Made->Script});
    Files.push_back({"report.md", Made->Report});
    if (Made->Test)
      Files.push_back(*Made->Test);
    return [&Db, Folder = folder(), Files](const TakeBytes &Take) {
      return sendArchive(Db, Folder, Files, Take);
    };
  }

  std::vector<BundleFile> Files;
  if (Made)
    Files = singleFiles(*Made);
  Files.push_back({WholeDiffName, Seen.finding().whole_diff() + "\n"});
  Files.push_back(
      {WholeOutputDiffName, Seen.finding().whole_output_diff() + "\n"});
  auto Found = std::ranges::find(Files, Name, &BundleFile::Name);
  if (Found == Files.end())
    return absl::NotFoundError(
        "the finding no longer has this file; reload its page");
  return [&Db, File = *Found](const TakeBytes &Take) {
    return sendFile(Db, File, Take);
  };
}

} // namespace passblame::web
