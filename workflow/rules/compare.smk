rule compare_all:
    input:
        [],


rule smirnov_paper:
    input:
        [],
