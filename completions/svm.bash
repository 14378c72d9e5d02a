# Completion for svm, as printed by `svm completion bash`.
_svm() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} offers=
    if [[ $word == = ]]; then  # bash splits --to=csv into three words
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        offers='train predict evaluate tune inspect featurize kernel embed cluster explain extract scan variants import completion --help --version'
    else
        case ${COMP_WORDS[1]} in
        train)
            case $before in
            --kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --strand) offers='forward both' ;;
            --weighting) offers='count binary tfidf nb' ;;
            --multiclass) offers='ovr ovo dag ecoc crammer-singer' ;;
            --calibration) offers='sigmoid none' ;;
            --decide) offers='probability score' ;;
            --penalty) offers='l2 l1' ;;
            --solver) offers='auto smo coordinate gradient' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-o --output --like --validation --kernel -k -l --mismatches --strand --ngrams --weighting --degree --gamma --sigma --coef0 --normalize --no-normalize --scale --no-scale -C --class-weight --positive --min-class-size --multiclass --calibration --folds --decide --raw --nu --one-class --penalty --solver --tol --memory --seed --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --weight-column --group-column --group-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        predict)
            case $before in
            --to) offers='tsv csv jsonl' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-m --model -o --output --to --keep --no-output-header --line-buffered --scheduler --top --all-probabilities --threshold --min-probability --report --fail-under --fail-over --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        evaluate)
            case $before in
            --to) offers='text json' ;;
            --kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --strand) offers='forward both' ;;
            --weighting) offers='count binary tfidf nb' ;;
            --multiclass) offers='ovr ovo dag ecoc crammer-singer' ;;
            --calibration) offers='sigmoid none' ;;
            --decide) offers='probability score' ;;
            --penalty) offers='l2 l1' ;;
            --solver) offers='auto smo coordinate gradient' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-m --model --holdout --baseline --scheduler -o --output --to --plot --predictions --fail-under --fail-over --max-drop --kernel -k -l --mismatches --strand --ngrams --weighting --degree --gamma --sigma --coef0 --normalize --no-normalize --scale --no-scale -C --class-weight --positive --min-class-size --multiclass --calibration --folds --decide --raw --nu --penalty --solver --tol --memory --seed --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --weight-column --group-column --group-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        tune)
            case $before in
            --metric) offers='log_loss accuracy balanced_accuracy macro_f1 mcc roc_auc pr_auc brier ece' ;;
            --to) offers='text json' ;;
            --kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --strand) offers='forward both' ;;
            --weighting) offers='count binary tfidf nb' ;;
            --multiclass) offers='ovr ovo dag ecoc crammer-singer' ;;
            --decide) offers='probability score' ;;
            --penalty) offers='l2 l1' ;;
            --solver) offers='auto smo coordinate gradient' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-o --output --time --trials --metric --validation --to --scheduler --kernel --grid -k -l --mismatches --strand --ngrams --weighting --degree --gamma --sigma --coef0 --normalize --no-normalize --scale --no-scale -C --class-weight --positive --min-class-size --multiclass --folds --decide --penalty --solver --tol --memory --seed --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --weight-column --group-column --group-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        inspect)
            case $before in
            --to) offers='text json tsv csv jsonl' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-o --output --to --support-vectors --weights --plot --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        featurize)
            case $before in
            --to) offers='tsv csv svmlight npz' ;;
            --encoding|--kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --strand) offers='forward both' ;;
            --weighting) offers='count binary tfidf nb' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-m --model -o --output --to --encoding --kernel -k -l --mismatches --strand --ngrams --weighting --degree --gamma --sigma --coef0 --normalize --no-normalize --scale --no-scale --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        kernel)
            case $before in
            --to) offers='tsv csv npy libsvm' ;;
            --kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --strand) offers='forward both' ;;
            --weighting) offers='count binary tfidf nb' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='--against -m --model -o --output --to --plot --kernel -k -l --mismatches --strand --ngrams --weighting --degree --gamma --sigma --coef0 --normalize --no-normalize --scale --no-scale --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        embed)
            case $before in
            --method) offers='pca ica cca' ;;
            --second-kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --to) offers='tsv csv jsonl' ;;
            --kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --strand) offers='forward both' ;;
            --weighting) offers='count binary tfidf nb' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='--method -n --components --second-kernel --ridge -m --model -o --output --to --plot --kernel -k -l --mismatches --strand --ngrams --weighting --degree --gamma --sigma --coef0 --normalize --no-normalize --scale --no-scale --raw --memory --seed --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        cluster)
            case $before in
            --to) offers='tsv csv jsonl' ;;
            --kernel) offers='spectrum gkm mismatch positional motif bow nominal linear poly rbf sigmoid subsets anova subtree graph precomputed' ;;
            --strand) offers='forward both' ;;
            --weighting) offers='count binary tfidf nb' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-n --clusters -m --model -o --output --to --plot --kernel -k -l --mismatches --strand --ngrams --weighting --degree --gamma --sigma --coef0 --normalize --no-normalize --scale --no-scale --raw --memory --seed --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        explain)
            case $before in
            --to) offers='tsv csv jsonl meme deltasvm' ;;
            --format) offers='fasta fastq genbank text labeled-text csv tsv jsonl svmlight' ;;
            --label-from) offers='filename directory' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-m --model --top --motifs --class -o --output --to --plot --no-output-header --format --label-column --id-column --use-column --ignore-column --nominal --numeric --text --sequence --set --tree --labels --label-from --label-regex --on-error --charset --delimiter --no-header --skip-rows --decimal --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        extract)
            case $before in
            --to) offers='fasta bed' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='--reference --width --negatives --exclude --stranded --seed -o --output --to --on-error --charset --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        scan)
            case $before in
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-m --model --window --step --regions --class -o --output --min-score --min-probability --scheduler --on-error --charset --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        variants)
            case $before in
            --to) offers='tsv csv jsonl' ;;
            --on-error) offers='fail skip' ;;
            *) [[ $word == -* ]] && offers='-m --model --reference --window --class -o --output --to --no-output-header --scheduler --on-error --charset --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        import)
            case $before in
            *) [[ $word == -* ]] && offers='-o --output --threads -q --quiet -v --verbose -h --help' ;;
            esac ;;
        completion)
            case $before in
            *) [[ $word == -* ]] && offers='--threads -q --quiet -v --verbose -h --help' || offers='bash zsh fish' ;;
            esac ;;
        esac
    fi
    COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _svm svm
