rule select_all:
    input:
        [],


rule ruta_paper:
    input:
        [],
