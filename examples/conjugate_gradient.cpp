// mpirun -n 4 conjugate_gradient [SIDE], or conjugate_gradient_gpu
#include "conjugate_gradient.hpp"

int main(int argc, char** argv) { return solve_and_check<ConjugateGradient>(argc, argv); }
