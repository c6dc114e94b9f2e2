# Draws what `compare.py --csv` wrote: gnuplot -c peer/chart.gnuplot SHADERS.csv OUT.png
set terminal pngcairo size 1100,500 font "sans,11"
set output ARG2
set datafile separator comma
set datafile columnheaders
set logscale xy
set grid linecolor "#dddddd"
set key top left reverse Left
set multiplot layout 1,2
set style line 1 pointtype 7 pointsize 0.4 linecolor "#901f5fbf"
set style line 2 linecolor "#444444"
set style line 3 linecolor "#444444" dashtype 2

set title "Compile time of each shader, in ms"
set xlabel "RADV and ACO"
set ylabel "wavec"
plot ARG1 using (column("aco_compile_us") / 1000):(column("wavec_compile_us") / 1000) linestyle 1 notitle, \
    x linestyle 2 title "as fast", x / 10 linestyle 3 title "10 times as fast"

set title "Instructions of each shader, without waits and hints"
set xlabel "ACO"
set rmargin 5
plot ARG1 using "aco_work":"wavec_work" linestyle 1 notitle, x linestyle 2 title "as many"
unset multiplot
