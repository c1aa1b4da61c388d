#include <algorithm>

#include <fmt/format.h>

#include "cli/document/document.hpp"
#include "cli/document/markup.hpp"
#include "cli/document/page_style.hpp"
#include "topology/views/view.hpp"

namespace topocoll::cli {
namespace {

std::string tagged(std::string_view tag, std::string_view text, std::string_view css_class = "") {
  return fmt::format("<{0}{1}>{2}</{0}>", tag, css_class.empty() ? "" : fmt::format(" class='{}'", css_class),
                     markup_escaped(text));
}

/// The browser may break an algorithm's long list of parameters after each colon.
std::string breakable(std::string cell) {
  for (std::size_t at = 0; (at = cell.find(':', at)) != std::string::npos;) cell.insert(++at, "<wbr>");
  return cell;
}

double number_in(const Table& table, const std::vector<Value>& row, const std::string& key) {
  const auto column = std::ranges::find(table.columns, key, &Column::key);
  const double* const number =
      column == table.columns.end() ? nullptr : std::get_if<double>(&row[column - table.columns.begin()]);
  return number ? *number : 0;
}

std::string bars_markup(const Table& table, const std::vector<Value>& row, double longest) {
  const auto percent = [](double amount, double full) { return full > 0 ? 100 * std::min(amount / full, 1.0) : 0; };
  std::string html = "<td class='bars'>";
  for (const Table::Bar& bar : table.bars) {
    const double whole = number_in(table, row, bar.whole);
    html += fmt::format("<div class='bar' style='width:{:.1f}%'><div style='width:{:.1f}%'></div></div>",
                        percent(whole, longest), percent(number_in(table, row, bar.part), whole));
  }
  return html + "</td>";
}

std::string table_markup(const Table& table) {
  constexpr std::size_t most_narrow_columns = 6;
  const auto alignment = [](const Column& column) { return column.unit == Unit::text ? "" : "number"; };
  double longest = 0;
  for (const std::vector<Value>& row : table.rows)
    for (const Table::Bar& bar : table.bars) longest = std::max(longest, number_in(table, row, bar.whole));

  std::string html =
      fmt::format("<section id='{}'{}>{}{}<div class='scroll'><table>\n<thead><tr>", table.key,
                  table.columns.size() > most_narrow_columns ? " class='wide'" : "", tagged("h2", table.title),
                  table.remark.empty() ? "" : tagged("p", table.remark, "remark"));
  for (const Column& column : table.columns) html += tagged("th", column.title, alignment(column));
  html += table.bars.empty() ? "</tr></thead>\n" : "<th></th></tr></thead>\n";
  for (const std::vector<Value>& row : table.rows) {
    html += "<tr>";
    for (std::size_t index = 0; index < row.size(); ++index)
      html += breakable(tagged("td", display(row[index], table.columns[index].unit), alignment(table.columns[index])));
    html += (table.bars.empty() ? "" : bars_markup(table, row, longest)) + "</tr>\n";
  }
  return html + "</table></div></section>\n";
}

std::string advice_markup(const std::vector<Advice>& all) {
  std::string html = "<section id='advice' class='wide'><h2>What would help</h2>\n";
  for (const Advice& advice : all) {
    const std::string lines = advice.config + advice.command;
    html += fmt::format("<div class='advice'>{}{}</div>\n", tagged("p", advice.finding),
                        lines.empty() ? "" : tagged("pre", lines));
  }
  return html + "</section>\n";
}

/// Boxes within boxes, whose innermost are shaded by their time in collectives.
class PlacementDrawing {
 public:
  explicit PlacementDrawing(const PlacementPicture& picture)
      : picture_(picture),
        leaves_(picture.levels.back()),
        most_(std::ranges::max(leaves_, {}, &Site::seconds).seconds),
        least_(std::min(std::ranges::min(leaves_, {}, &Site::seconds).seconds, 0.75 * most_)) {}

  std::string markup() const {
    constexpr std::array<std::string_view, 3> nouns{"group", "switch", "host"};
    return fmt::format(
        "<section class='wide placement{}'>{}<p class='remark'>Groups hold switches, and switches hold hosts. A pale "
        "{} spends little time in collectives, often because the others wait for it.</p><div class='sites'>{}</div>"
        "<p class='legend'>Time of a rank in collectives: {}<i></i>{}</p></section>\n",
        is_dense() ? " dense" : "", tagged("h2", picture_.title), nouns[picture_.levels.size() - 1], boxes(),
        display(least_, Unit::seconds), display(most_, Unit::seconds));
  }

 private:
  bool is_dense() const { return leaves_.size() > 128; }

  /// From the innermost level outwards.
  std::string boxes() const {
    std::vector<std::string> contents;
    for (std::size_t level = picture_.levels.size(); level-- > 0;) {
      const std::vector<Site>& sites = picture_.levels[level];
      std::vector<std::string> of_parents(level == 0 ? 1 : picture_.levels[level - 1].size());
      for (std::size_t index = 0; index < sites.size(); ++index)
        of_parents[sites[index].parent] += contents.empty() ? leaf(sites[index]) : box(sites[index], contents[index]);
      contents = std::move(of_parents);
    }
    return contents.front();
  }

  static std::string ranks_of(const Site& site) { return counted(static_cast<std::size_t>(site.ranks), "rank"); }

  static std::string tooltip(const Site& site) {
    return markup_escaped(fmt::format("{}: {}, {}", site.name, ranks_of(site), display(site.seconds, Unit::seconds)));
  }

  static std::string box(const Site& site, const std::string& contents) {
    return fmt::format("<div class='site' title='{}'>{}<div class='sites'>{}</div></div>\n", tooltip(site),
                       tagged("div", site.name, "name"), contents);
  }

  std::string leaf(const Site& site) const {
    const double depth = most_ > least_ ? (site.seconds - least_) / (most_ - least_) : 0.5;
    return fmt::format("<div class='leaf' title='{}' style='background:hsl(211 64% {:.0f}%);color:{}'>{}</div>",
                       tooltip(site), 88 - 56 * depth, depth > 0.6 ? "#fff" : "#111",
                       is_dense() ? "" : tagged("b", site.name) + "<br>" + ranks_of(site));
  }

  const PlacementPicture& picture_;
  const std::vector<Site>& leaves_;
  double most_;
  double least_;  ///< of the scale, which is long enough that slight differences look slight
};

}  // namespace

std::string as_page(const Document& document) {
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'><meta name='viewport' content='width=device-width'>\n"
      "<meta name='generator' content='topocoll, page format 1'>{}\n<style>{}</style>\n<header>{}",
      tagged("title", document.title + " – topocoll"), page_style, tagged("h1", document.title));
  for (const std::string& line : document.preamble) html += tagged("p", line);
  html += "</header>\n<dl>";
  for (const auto& [column, value] : document.headlines)
    html += fmt::format("<div>{}{}</div>", tagged("dt", column.title), tagged("dd", display(value, column.unit)));
  html += "</dl>\n<main>\n";
  if (!document.advice.empty()) html += advice_markup(document.advice);
  for (const Table& table : document.tables)
    if (!table.rows.empty()) html += table_markup(table);
  for (const PlacementPicture& picture : document.pictures)
    if (!picture.levels.empty()) html += PlacementDrawing(picture).markup();
  return html + "</main></html>\n";
}

}  // namespace topocoll::cli
