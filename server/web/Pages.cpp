#include "server/web/Pages.h"

#include "server/SweepVerdict.h"
#include "server/web/Views.h"
#include "storage/Groups.h"
#include "storage/Queries.h"
#include "storage/Reproducers.h"
#include "storage/SweepQueries.h"
#include "support/repro/Commands.h"
#include "support/text/EnumNames.h"
#include "support/text/SweepPhrases.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

namespace passblame::web {
namespace {

using Html = absl::StatusOr<std::string>;

constexpr std::array FilterNames{"pass",     "kind",  "target", "llvm",
                                 "function", "sweep", "group",  "label",
                                 "since",    "until"};

class Pages {
public:
  Pages(Database &Db, std::string Section, const Parameters &Params)
      : Db(Db), Section(std::move(Section)), Params(Params) {
    Page.set_token(get("page"));
  }

  Html serve(const std::string &Id) {
    RETURN_IF_ERROR(readFilter());
    if (Section.empty())
      return overview();
    if (Section == "passes")
      return Id.empty() ? passes() : groups(Id);
    if (Section == "groups")
      return Id.empty() ? groups("") : findings(Id);
    if (Section == "findings")
      return Id.empty() ? findings("") : finding(Id);
    if (Section == "sweeps")
      return Id.empty() ? sweeps() : sweep(Id);
    if (Section == "jobs")
      return Id.empty() ? jobs() : job(Id);
    return absl::NotFoundError("there is no such page");
  }

private:
  std::string get(const std::string &Name) const {
    auto Found = Params.find(Name);
    return Found == Params.end()
               ? ""
               : std::string(absl::StripAsciiWhitespace(Found->second));
  }

  /// The parameters have the names of the command line's options.
  absl::Status readFilter() {
    auto Wrong = [](const std::string &Name, absl::string_view Rule) {
      return absl::InvalidArgumentError("the filter '" + Name + "' " +
                                        std::string(Rule));
    };
    Wanted.set_pass(get("pass"));
    Wanted.set_target(get("target"));
    Wanted.set_llvm(get("llvm"));
    Wanted.set_function(get("function"));
    Wanted.set_sweep(get("sweep"));
    Wanted.set_group(get("group"));
    Wanted.set_kind(named<v1::FindingKind>(get("kind")));
    if (!Wanted.kind() && !get("kind").empty())
      return Wrong("kind", "takes a kind of finding, such as crash");
    if (auto Label = splitLabel(get("label")))
      (*Wanted.mutable_labels())[Label->first] = Label->second;
    else if (!get("label").empty())
      return Wrong("label", "takes NAME=VALUE");
    for (bool IsEnd : {false, true}) {
      const char *Name = IsEnd ? "until" : "since";
      if (get(Name).empty())
        continue;
      auto Time = readDate(get(Name), IsEnd);
      if (!Time.ok())
        return Wrong(Name, Time.status().message());
      *(IsEnd ? Wanted.mutable_until() : Wanted.mutable_since()) = *Time;
    }
    return absl::OkStatus();
  }

  /// Returns the filters that are set, as the query of a URL.
  std::string filters() const {
    std::vector<std::string> Filters;
    for (const char *Name : FilterNames)
      if (!get(Name).empty())
        Filters.push_back(Name + ("=" + urlEncode(get(Name))));
    return join(Filters, "&");
  }

  /// Renders a list, with its filters and the link to its next page.
  Html listing(const char *Noun, const std::string &Title, const Value &Rows,
               const std::string &Next, Value::Fields More = {}) const {
    Value Model = object(More), Filters = object({});
    for (const char *Name : FilterNames)
      Filters.set(Name, Value(get(Name)));
    Value Kinds = list(spellings<v1::FindingKind>(), [&](const auto &Kind) {
      return object(
          {{"name", Kind.first}, {"chosen", Kind.second == Wanted.kind()}});
    });
    for (const auto &[Name, Field] : Value::Fields{
             {"title", Title},
             {"noun", Noun},
             {Noun, Rows},
             {"has-rows", !Rows.is_empty_list()},
             {"given", Filters},
             {"all-kinds", Kinds},
             {"filters", filters()},
             {"is-later", !Page.token().empty()},
             {"next", Next.empty()
                          ? ""
                          : join({filters(), "page=" + urlEncode(Next)}, "&")}})
      Model.set(Name, Field);
    Model.set(std::string("is-") + Noun, true);
    return show("list", std::move(Model));
  }

  Html show(const char *Name, Value Model) const {
    Model.set("at-" + Section, true);
    Model.set("served", true);
    return page(Name, std::move(Model));
  }

  /// By default, the baseline is the last complete sweep of the same name.
  absl::StatusOr<v1::SweepReport> judge(const std::string &Id) {
    v1::SweepQuery Query;
    Query.set_sweep(Id);
    Query.set_only_new(Params.contains("known"));
    for (absl::string_view Group :
         absl::StrSplit(get("known"), ',', absl::SkipEmpty()))
      Query.add_known(std::string(Group));
    Query.set_baseline(get("baseline"));
    if (Query.baseline() == "none") {
      Query.clear_baseline();
    } else if (Query.baseline().empty()) {
      ASSIGN_OR_RETURN(v1::Sweep Own, getSweep(Db, Id));
      Query.set_baseline(Own.name());
    }
    return judgeSweep(Db, Query);
  }

  Html overview() {
    constexpr int MaxPasses = 15, MaxSweeps = 30, MaxGroups = 10;
    v1::Page Few;
    Few.set_size(MaxPasses);
    ASSIGN_OR_RETURN(v1::PassRanking Ranking, rankPasses(Db, Few, {}));
    ASSIGN_OR_RETURN(Queue Open, readQueue(Db));
    Few.set_size(1);
    ASSIGN_OR_RETURN(v1::JobList Jobs, listJobs(Db, Few));
    ASSIGN_OR_RETURN(v1::SweepList Newest, listSweeps(Db, Few, ""));
    Value Model =
        object({{"title", "Overview"},
                {"is-empty", Jobs.jobs().empty() && Newest.sweeps().empty()},
                {"has-passes", !Ranking.passes().empty()},
                {"passes", list(Ranking.passes(), passRow)},
                {"waiting", Open.Waiting},
                {"at-work", Open.Running.jobs_size()},
                {"jobs", list(Open.Running.jobs(), jobRow)}});
    if (Newest.sweeps().empty())
      return show("overview", std::move(Model));

    ASSIGN_OR_RETURN(
        v1::SweepReport Last,
        judge(Wanted.sweep().empty() ? Newest.sweeps(0).id() : Wanted.sweep()));
    Few.set_size(MaxSweeps);
    ASSIGN_OR_RETURN(v1::SweepList Series,
                     listSweeps(Db, Few, "", Last.sweep().name()));
    Value New = groupRows(Last, MaxGroups, /*OnlyFailing=*/true);
    Model.set("latest",
              object({{"about", sweepRow(Last.sweep())},
                      {"headline", headline(Last)},
                      {"has-groups", !New.is_empty_list()},
                      {"groups", New},
                      {"is-compared", Last.has_baseline()},
                      {"has-more", Last.groups_size() > MaxGroups &&
                                       Last.groups(MaxGroups).fails()},
                      {"nights", trendView(Series)}}));
    return show("overview", std::move(Model));
  }

  Html passes() {
    ASSIGN_OR_RETURN(v1::PassRanking List, rankPasses(Db, Page, Wanted));
    return listing("passes", "Failing passes", list(List.passes(), passRow),
                   List.next_page_token(), {{"has-filters", true}});
  }

  Html groups(const std::string &OfPass) {
    if (!OfPass.empty())
      Wanted.set_pass(OfPass);
    ASSIGN_OR_RETURN(v1::GroupList List, listGroups(Db, Page, Wanted));
    v1::PassRanking Own;
    if (!OfPass.empty()) {
      ASSIGN_OR_RETURN(Own, rankPasses(Db, {}, Wanted));
    }
    return listing("groups", OfPass.empty() ? "Groups" : OfPass,
                   list(List.groups(),
                        [&](const v1::Group &Group) {
                          return groupRow(Group, filters());
                        }),
                   List.next_page_token(),
                   {{"has-filters", true},
                    {"is-of-one", !OfPass.empty()},
                    {"of-pass", list(Own.passes(), passRow)}});
  }

  Html findings(const std::string &OfGroup) {
    Value Own;
    std::string Title = "Findings";
    if (!OfGroup.empty()) {
      ASSIGN_OR_RETURN(v1::Group Group, getGroup(Db, OfGroup));
      Wanted.set_group(Group.id());
      Own.push_back(groupRow(Group, ""));
      Title = headline(Group);
    }
    ASSIGN_OR_RETURN(v1::FindingList List, listFindings(Db, Page, Wanted));
    Value Rows = list(List.findings(), [](const v1::Sighting &Seen) {
      return findingRow(Seen.finding(), Seen.job());
    });
    return listing("findings", Title, Rows, List.next_page_token(),
                   {{"has-filters", true},
                    {"is-of-one", !OfGroup.empty()},
                    {"groups", Own},
                    {"of-group", !OfGroup.empty()}});
  }

  Html sweeps() {
    ASSIGN_OR_RETURN(v1::SweepList List, listSweeps(Db, Page, ""));
    return listing("sweeps", "Sweeps", list(List.sweeps(), sweepRow),
                   List.next_page_token());
  }

  Html jobs() {
    ASSIGN_OR_RETURN(v1::JobList List, listJobs(Db, Page));
    return listing("jobs", "Jobs", list(List.jobs(), jobRow),
                   List.next_page_token());
  }

  Html finding(const std::string &Id) {
    ASSIGN_OR_RETURN(v1::Sighting Seen, getFinding(Db, Id));
    ReproContext Shared(Seen);
    Value Model = findingView(Seen, Shared.Safe);
    auto Reproducer = getReproducer(Db, Seen.finding(), /*IsReduced=*/true);
    if (!Reproducer.ok())
      Reproducer = getReproducer(Db, Seen.finding(), /*IsReduced=*/false);
    if (Reproducer.ok())
      Model.set("reproducer",
                reproducerView(withCommands(Shared, *Reproducer)));
    Model.set("title", Value(headline(Seen.finding())));
    return show("finding", std::move(Model));
  }

  Html sweep(const std::string &Id) {
    ASSIGN_OR_RETURN(v1::SweepReport Report, judge(Id));
    Value Model = sweepView(Report);
    Model.set("title", Value(headline(Report)));
    Model.set("reloads", Report.sweep().state() == v1::SWEEP_STATE_RUNNING);
    return show("sweep", std::move(Model));
  }

  Html job(const std::string &Id) {
    ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
    Value Model = jobView(Job);
    Model.set("title", Value(Job.request().module().name()));
    Model.set("reloads", !Job.has_report());
    return show("job", std::move(Model));
  }

  Database &Db;
  const std::string Section;
  const Parameters &Params;
  v1::Page Page;
  v1::Filter Wanted;
};

} // namespace

absl::StatusOr<std::string> servePage(Database &Db, const std::string &Path,
                                      const Parameters &Params) {
  std::pair<std::string, std::string> Parts =
      absl::StrSplit(Path.substr(1), absl::MaxSplits('/', 1));
  return Pages(Db, Parts.first, Params).serve(Parts.second);
}

std::string errorPage(const absl::Status &Failure) {
  return page("error", object({{"served", true},
                               {"title", absl::IsNotFound(Failure)
                                             ? "Not found"
                                             : "That did not work"},
                               {"error", std::string(Failure.message())}}));
}

} // namespace passblame::web
