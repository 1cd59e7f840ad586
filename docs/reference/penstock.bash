# Bash completion for penstock and integ, written by "penstock help -format bash".
_penstock() {
    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} words=
    if [[ ${1##*/} == integ ]]; then
        command=run
    elif ((COMP_CWORD == 1)); then
        command=
    fi
    case $command,$word in
    ,*) words="check help preview run studio" ;;
    check,-*) words="-help -define -parmfile -task -tasklist -synonyms -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    help,-*) words="-help -format" ;;
    preview,-*) words="-help -rows -define -parmfile -task -tasklist -synonyms -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    run,-*) words="-help -define -parmfile -task -tasklist -synonyms -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet -from -lock -summary -check -save_connect_file" ;;
    studio,-*) words="-help -port -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    help,*) words="
        commands check help preview run studio tasks tasklist
        task parameters inputs directory excel filein ftp list
        model parquet sql xml processes alias break calc
        concat execute expand filter join lookup multiply qual
        rotate sort sql squash trace unrotate outputs builder
        cbase excel execrows fileout iterate parquet pipe setparm
        split sql test tunnel functions equal not_equ less
        less_equ greater greater_equ between is_in comparison string number
        is_number format_number conversion date standard_date datevalue format_date is_date
        date_offset age today year quarter month day day_of_year
        weekday week week_date day_name month_name date md5 sha1
        sha256 base64_encode base64_decode url_encode url_decode encoding file_exists file_size
        file_modified file_contents file if and or not case
        switch coalesce is_null notnull logical add sub mul
        div mod abs sign round trunc floor ceil
        exp sqrt ln log10 sin cos tan arcsin
        arccos arctan insert_decimal random numeric regexp regexp_value regexp_replace
        regexp rownum column error warning getenv row index
        rindex contains starts_with ends_with replace translate scan search
        min max sum avg median stddev statistical substr
        left right length concat upper lower capitalize trim
        ltrim rtrim lpad rpad repeat reverse chr ord
        string timestamp utc_timestamp timestamp_diff timestamp_offset now time timevalue
        standard_time elapsed_time hour minute second time" ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _penstock penstock integ
