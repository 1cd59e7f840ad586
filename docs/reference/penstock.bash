# Bash completion for penstock and integ, written by "penstock help -format bash".
_penstock() {
    local word=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]} words=
    if [[ ${1##*/} == integ ]]; then
        command=run
    elif ((COMP_CWORD == 1)); then
        command=
    fi
    case $command,$word in
    ,*) words="build check dive generate help preview run studio" ;;
    build,-*) words="-help -output -limit-rows -parameter -dataroot -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    check,-*) words="-help -define -parmfile -task -tasklist -synonyms -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    dive,-*) words="-help -dimension -column -filter -output -formatted -parameter -dataroot -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    generate,-*) words="-help -delimiter -limit-rows -parameter -dataroot -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    help,-*) words="-help -format" ;;
    preview,-*) words="-help -rows -define -parmfile -task -tasklist -synonyms -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    run,-*) words="-help -define -parmfile -task -tasklist -synonyms -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet -from -lock -summary -check -save_connect_file" ;;
    studio,-*) words="-help -port -threads -memory -encoding -rejects -project -alias -ignore_unknown -profile -log -quiet" ;;
    help,*) words="
        commands build check dive generate help preview run
        studio tasks tasklist task parameters dictionary inputs cbase
        directory excel filein ftp list model parquet sql
        xml processes alias break calc concat execute expand
        filter join lookup multiply qual rotate sort sql
        squash trace unrotate outputs builder cbase excel execrows
        fileout iterate parquet pipe setparm split sql test
        tunnel functions equal not_equ less less_equ greater greater_equ
        between is_in comparison string number is_number format_number conversion
        date standard_date datevalue format_date is_date date_offset age today
        year quarter month day day_of_year weekday week week_date
        day_name month_name date md5 sha1 sha256 base64_encode base64_decode
        url_encode url_decode encoding file_exists file_size file_modified file_contents file
        if and or not case switch coalesce is_null
        notnull logical add sub mul div mod abs
        sign round trunc floor ceil exp sqrt ln
        log10 sin cos tan arcsin arccos arctan insert_decimal
        random numeric regexp regexp_value regexp_replace regexp rownum column
        error warning getenv row index rindex contains starts_with
        ends_with replace translate scan search min max sum
        avg median stddev statistical substr left right length
        concat upper lower capitalize trim ltrim rtrim lpad
        rpad repeat reverse chr ord string timestamp utc_timestamp
        timestamp_diff timestamp_offset now time timevalue standard_time elapsed_time hour
        minute second time spectre-functions value calc param param_contains
        eval file_contents if case switch match is_in between
        is_null notnull coalesce is_unknown double fixed100 integer boolean
        string format_date date datetime date_number date_from_date_number today now
        year quarter month day day_of_week day_name month_name hour
        minute second week_date offset age time_value elapsed_time period
        same_period period_start period_end abs round floor ceil mod
        pow exp sqrt ln log10 sin cos tan
        arcsin arccos arctan insert_decimal bit_get length substr concat
        upper lower capitalize trim ltrim rtrim contains starts_with
        ends_with index replace lpad rpad regexp sum kahan_sum
        mul count dimcount hyperloglog average geomean harmean median
        stddev skewness kurtosis slope intercept min max first
        last const any info argmax argmin filter parent
        top" ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _penstock penstock integ
