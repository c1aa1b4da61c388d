# Makes the case "samples" of the C++ blocks in a page of the manual. Each block is the body of a function that is given
# `world`, unless it makes its own. Those that use a GPU are compiled, and run only where there is one.
BEGIN { print "#include <cassert>\n#include <cstdio>\n#include <numeric>\n\n#include \"case.hpp\"\n\nnamespace {" }

/^```cpp$/ { inside = 1; body = ""; first_line = NR + 1; next }
inside && /^#include/ { $0 = "" }
inside && !/^```$/ { body = body $0 "\n"; next }
inside {
  inside = 0
  parameter = body ~ /Communicator world\(/ ? "/*world*/" : "world"
  printf "void sample_%d(const topocoll::Communicator& %s) {\n", ++count, parameter
  printf "#line %d \"%s\"\n%s}\n", first_line, FILENAME, body
  calls = calls (body ~ /DeviceArray/ ? "  if (topocoll::device_count() > 0)" : "") "  sample_" count "(comm);\n"
}

END {
  printf "void run_samples(const topocoll::Communicator& comm) {\n%s}\n", calls
  print "const api_test::Registration sample_cases{{\"samples\", run_samples}};\n}"
  exit count == 0
}
