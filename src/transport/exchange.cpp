#include "transport/exchange.hpp"

#include <map>
#include <numeric>

#include "topology/input_error.hpp"

namespace topocoll {

std::string broadcast_text(std::string text, MPI_Comm comm, int root) {
  int length = static_cast<int>(text.size());
  host().Bcast(&length, 1, MPI_INT, root, comm);
  text.resize(length);
  if (length > 0) host().Bcast(text.data(), length, MPI_CHAR, root, comm);
  return text;
}

std::vector<std::string> gather_texts(const std::string& text, MPI_Comm comm) {
  const int length = static_cast<int>(text.size());
  std::vector<int> lengths(rank_in(comm) == 0 ? size_of(comm) : 0);
  host().Gather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0, comm);
  std::vector<int> starts(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  std::string joined(starts.back(), '\0');
  host().Gatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(), starts.data(), MPI_CHAR, 0, comm);

  std::vector<std::string> texts;
  texts.reserve(lengths.size());
  for (std::size_t rank = 0; rank < lengths.size(); ++rank) texts.emplace_back(joined, starts[rank], lengths[rank]);
  return texts;
}

std::string scatter_texts(const std::vector<std::string>& texts, MPI_Comm comm) {
  std::vector<int> lengths;
  std::vector<int> starts;
  std::string joined;
  for (const std::string& text : texts) {
    lengths.push_back(static_cast<int>(text.size()));
    starts.push_back(static_cast<int>(joined.size()));
    joined += text;
  }
  int length = 0;
  host().Scatter(lengths.data(), 1, MPI_INT, &length, 1, MPI_INT, 0, comm);
  std::string own(length, '\0');
  host().Scatterv(joined.data(), lengths.data(), starts.data(), MPI_CHAR, own.data(), length, MPI_CHAR, 0, comm);
  return own;
}

std::string from_first_rank(MPI_Comm comm, const std::function<std::string()>& produce) {
  constexpr char succeeded = '+';
  constexpr char failed = '-';
  std::string text;
  try {
    if (rank_in(comm) == 0) text = produce() + succeeded;
  } catch (const InputError& error) {
    text = std::string(error.what()) + failed;
  }
  text = broadcast_text(std::move(text), comm);
  const char outcome = text.back();
  text.pop_back();
  if (outcome == failed) throw InputError(text);
  return text;
}

int host_number(MPI_Comm comm) {
  std::map<std::string, int> number_of_name;
  std::vector<int> numbers;
  for (const std::string& name : gather_texts(processor_name(), comm))
    numbers.push_back(number_of_name.emplace(name, number_of_name.size()).first->second);
  int own = 0;
  host().Scatter(numbers.data(), 1, MPI_INT, &own, 1, MPI_INT, 0, comm);
  return own;
}

bool on_all_ranks(bool holds, MPI_Comm comm) {
  const int mine = holds ? 1 : 0;
  int all = 0;
  host().Allreduce(&mine, &all, 1, MPI_INT, MPI_MIN, comm);
  return all == 1;
}

}  // namespace topocoll
