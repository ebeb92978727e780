def choose(position, context):
    context.report(input_tokens=90, output_tokens=10, cost=0.25, text="I resign.\nMove: nowhere")
    return "nowhere"
